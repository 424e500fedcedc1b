"""The report and the export of imported judgments."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from analysis.imported.folder import write_folder
from analysis.imported.record import Imported
from analysis.imported.report import build_report
from analysis.studies.report import Report
from evalsite.judgments.messages import record_of
from evalsite.judgments.models import Import
from evalsite.reports.frames import in_order
from evalsite.reports.kinds import Reporter, Rules

KEYS = ["measures", "counts", "notes", "left_out", "judgments", "items", "systems", "workers", "splits"]
KEYS += ["name", "kind", "scale", "scale_assumed", "better", "compared"]


class ImportReporter(Reporter[Import, Imported]):
    what, exporting, suffix = "imported", "Making tables and figures", "-imported"
    shows_stimuli = False

    def read(self, optional: tuple[str, ...] = ()) -> Imported:
        return replace(record_of(self.subject), facts=in_order(self.subject.facts, KEYS))

    def report(self, data: Imported, rules: Rules) -> Report:
        return build_report(data)

    def export(self, data: Imported, folder: Path) -> None:
        self._publish(partial(write_folder, data), folder)
