"""Results as a reader gets them: a summary for programs, and tables, figures and verdicts for people."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from analysis.figures import Chart, write_charts
from analysis.formats import write_tables
from analysis.studies.findings import Finding
from analysis.studies.measures import Measure
from analysis.studies.ranking import Ranking
from analysis.tables import Table, wrapped

Part = TypeVar("Part", bound=Table | Chart)


def signed(
    parts: Iterable[object],
    kind: type[Part],
    signature: str,
    notes: Sequence[str],
    warnings: Sequence[str] = (),
) -> dict[str, Part]:
    """Pick the tables or the charts, by name, and give each what it must say when it is copied alone."""
    own = [part for part in parts if isinstance(part, kind)]
    return {p.name: replace(p, signature=signature, notes=[*p.notes, *notes], warnings=warnings) for p in own}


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
        """Print the warnings, how the study stopped, each split's ranking and the main table, signed once."""
        main = self.shown_tables[0]
        stopping = [sequential["description"]] if (sequential := self.summary.get("sequential")) else []
        parts = ["\n".join(map(wrapped, [*main.warnings, *stopping]))]
        parts += [each.to_text() for each in self.rankings]
        parts.append(f"{main.title}\n{main.body()}\nSignature: {main.signature}")
        return "\n\n".join(filter(None, parts))

    def to_text(self) -> str:
        """Print the brief text, every other table with its signature, and each comparison as a sentence."""
        texts = [self.to_brief_text(), *(table.to_text() for table in self.shown_tables[1:])]
        if self.findings:
            texts.append("\n- ".join(["In plain words:", *(each.sentence for each in self.findings)]))
        return "\n\n\n".join(texts)

    def write(self, summary: Path, optional: Sequence[str]) -> list[Path]:
        """Write the summary to this file, and list the tables and figures that are written beside it.

        `optional` names those that not every report has, since an earlier run's would pass for this one's.
        """
        folder = summary.parent
        for name in optional:
            for path in [*folder.glob(f"tables/{name}.*"), *folder.glob(f"figures/{name}.*")]:
                path.unlink()
        paths = write_tables(self.tables.values(), folder / "tables")
        summary.write_text(json.dumps(self.summary, indent=2, allow_nan=False), encoding="utf-8")
        return paths + (write_charts(self.charts.values(), folder / "figures") if self.charts else [])
