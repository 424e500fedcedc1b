"""Results as a reader gets them: a summary for programs, and tables, figures and verdicts for people."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from analysis.figures import Chart, write_charts
from analysis.formats import write_tables
from analysis.formats.html import short_repr
from analysis.studies.display import report_html, warnings_of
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


class Wave(NamedTuple):
    """One wave of an extended study, reported as a study of its own."""

    number: int
    report: "Report"
    description: str
    remarks: list[str]
    replication: list[dict[str, Any]]
    """Its gaps against those of earlier waves, if it is a wave of more targets."""

    @property
    def rankings(self) -> list[Ranking]:
        return self.report.rankings if self.report.summary["counts"]["fully_judged"] else []

    def name_of(self, part: str) -> str:
        """Give the name that one of its tables or figures has in the whole study's report."""
        return part if part == "looks" else f"wave{self.number}_{part}"

    def labelled(self, part: Part) -> Part:
        title, notes = f"Wave {self.number}: {part.title}", [self.description, *part.notes]
        return replace(part, name=self.name_of(part.name), title=title, notes=notes)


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
    waves: Sequence[Wave] = field(default=(), kw_only=True)
    """Those of an extended study, whose other results are pooled over them."""

    def __init_subclass__(cls) -> None:
        """Keep the short repr, in whose place `dataclass` would give each subclass one with every number."""
        cls.__repr__ = Report.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        about = f"tables {', '.join(self.tables) or 'none'}; charts {', '.join(self.charts) or 'none'}"
        return short_repr(type(self).__name__, about, warnings_of(self))

    def __str__(self) -> str:
        return self.to_brief_text() if self.shown_tables else repr(self)

    def _repr_html_(self) -> str:
        return report_html(self)

    @property
    def first_wave(self) -> "Report":
        """The report of the study as it opened."""
        return self.waves[0].report if self.waves else self

    def sentences(self) -> list[str]:
        return [each.sentence for each in self.findings]

    @property
    def shown_tables(self) -> list[Table]:
        return [table for table in self.tables.values() if not table.export_only]

    def to_brief_text(self) -> str:
        """Print the warnings, how the study stopped, each split's ranking and the main table, signed once."""
        main = self.shown_tables[0]
        stopping = [sequential["description"]] if (sequential := self.summary.get("sequential")) else []
        parts = ["\n".join(map(wrapped, [*main.warnings, *stopping]))]
        parts += [each.to_text() for each in self.rankings]
        signature = main.signature and f"\nSignature: {main.signature}"
        parts.append(f"{main.title}\n{main.body()}{signature}")
        return "\n\n".join(filter(None, parts))

    def to_text(self) -> str:
        """Print the brief text, every other table with its signature, and each comparison as a sentence."""
        texts = [self.to_brief_text(), *(table.to_text() for table in self.shown_tables[1:])]
        if sentences := self.sentences():
            texts.append("\n- ".join(["In plain words:", *sentences]))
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
