"""Results as a reader gets them: a summary for programs, and tables, figures and verdicts for people."""

from dataclasses import dataclass, field
from typing import Any

from analysis.figures import Chart
from analysis.studies.findings import Finding
from analysis.studies.measures import Measure
from analysis.studies.ranking import Ranking
from analysis.tables import Table, wrapped


@dataclass(frozen=True)
class Report:
    summary: dict[str, Any]
    """Everything, ready for `json.dumps`."""
    tables: dict[str, Table]
    """The main one first, as with `charts`."""
    charts: dict[str, Chart] = field(default_factory=dict, kw_only=True)
    findings: list[Finding] = field(default_factory=list, kw_only=True)
    rankings: list[Ranking] = field(default_factory=list, kw_only=True)
    measures: list[Measure] = field(default_factory=list, kw_only=True)
    """The main one first."""

    @property
    def shown_tables(self) -> list[Table]:
        return [table for table in self.tables.values() if not table.export_only]

    def to_brief_text(self) -> str:
        """Print the warnings, each split's ranking and the main table, signed once."""
        main = self.shown_tables[0]
        parts = ["\n".join(map(wrapped, main.warnings)), *(each.to_text() for each in self.rankings)]
        parts.append(f"{main.title}\n{main.body()}\nSignature: {main.signature}")
        return "\n\n".join(filter(None, parts))

    def to_text(self) -> str:
        """Print the brief text, every other table with its signature, and each comparison as a sentence."""
        texts = [self.to_brief_text(), *(table.to_text() for table in self.shown_tables[1:])]
        if self.findings:
            texts.append("\n- ".join(["In plain words:", *(each.sentence for each in self.findings)]))
        return "\n\n\n".join(texts)
