"""An experiment's results as a reader gets them."""

from dataclasses import dataclass

from analysis.studies.report import Report
from analysis.tables import Table, wrapped
from analysis.writeup.document import WriteUp


@dataclass(frozen=True, kw_only=True, repr=False)
class ExperimentReport(Report):
    """Holds what the file's outputs made. `summary["outputs"]` says which tables and figures are whose."""

    write_up: WriteUp

    def sentences(self) -> list[str]:
        outputs = self.summary["outputs"]
        return [f"{name}: {' '.join(own)}" for name, each in outputs.items() if (own := each["sentences"])]

    def to_brief_text(self) -> str:
        """Print the first table of each output."""
        firsts = [
            self.tables[name] for each in self.summary["outputs"].values() for name in each["tables"][:1]
        ]
        return self._text([table for table in firsts if not table.export_only])

    def to_text(self) -> str:
        return self._text(self.shown_tables)

    def _text(self, tables: list[Table]) -> str:
        figures = [wrapped(f"Figures: {', '.join(self.charts)}.")] * bool(self.charts)
        parts = [*(table.to_text() for table in tables), *figures]
        return "\n\n\n".join(parts) or "The experiment has no table or figure."
