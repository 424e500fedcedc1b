"""The interface through which commands and pages report and export a study, a game or an import."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar, cast

from django.utils.module_loading import import_string

from analysis.messages import Option
from analysis.studies.report import Report
from evalsite.corpus.export_folder import Contents, publish, writing_to
from evalsite.crowd.models import Reported
from evalsite.errors import InputError
from evalsite.storage.caches import Keep

REPORTERS = {
    "study": "evalsite.reports.kinds.study.StudyReporter",
    "game": "evalsite.reports.kinds.game.GameReporter",
    "import": "evalsite.reports.kinds.imported.ImportReporter",
}

R = TypeVar("R", bound=Reported)
Data = TypeVar("Data")
Rules = dict[str, Any]
"""Those of a sensitivity check, which replace the frozen ones."""

ABOUT = {"dictionary.csv": "what every column means", "report.json": "every result, unrounded"}


class Reporter(Generic[R, Data]):
    """Reads one subject's `Data` out of the database, and makes its report and its export from those."""

    what: str
    """Ends the sentence "'pilot' is ..."."""
    exporting: str
    """What `export` says while it works."""
    suffix = ""
    """Follows the subject's name in those of its downloads."""
    files: dict[str, str] = {}
    """The export's files that can be downloaded singly, and what each holds."""
    shows_stimuli = True
    counts_distractors = False
    takes_metrics = False
    judged_as = "source__source_id"
    """The field of the subject's `targets` that its judgments give as their `ref_id`."""

    def __init__(self, subject: R) -> None:
        self.subject = subject

    def catch_up(self) -> None:
        """Store whatever is due to be decided. Call this before reading, and outside any snapshot."""

    def state(self) -> dict[str, Any]:
        """Give whatever can change after opening, and so change a result."""
        return {}

    def read(self, optional: tuple[str, ...] = ()) -> Data:
        """Read the data as they are now. `optional` names the optional metrics to run, if it has any."""
        raise NotImplementedError

    def read_again(self, state: dict[str, Any], keep: Keep) -> Data:
        """Read the data within the snapshot of `state`, with whatever an earlier visit has kept."""
        return self.read()

    def record(self) -> Any:
        """Read the judgments alone, without scores."""
        raise NotImplementedError

    def report(self, data: Data, rules: Rules) -> Report:
        raise NotImplementedError

    def current_report(self, optional: tuple[str, ...] = (), **rules: Any) -> Report:
        if given := [name for name, value in rules.items() if value is not None] + list(optional):
            raise InputError(Option(given[0]), f" is for studies, and {self.subject.name!r} is {self.what}.")
        return self.report(self.read(), {})

    def export(self, data: Data, folder: Path) -> None:
        """Write the export, over an earlier one of the same subject but over nothing else."""
        raise NotImplementedError

    def export_for_download(self, data: Data, folder: Path, optional: tuple[str, ...]) -> None:
        self.export(data, folder)

    def has_too_many_pictures(self) -> bool:
        """Say whether a download leaves the export's pictures out."""
        return False

    def file(self, data: Data, report: Report | None, name: str) -> bytes:
        """Make one of `files`, without the wait for tables and figures. `report` is by the frozen rule."""
        raise NotImplementedError

    def _publish(self, write: Callable[[Path], None], folder: Path, more: Contents | None = None) -> bool:
        """Write an export by way of a draft, so that a failure does not leave new data beside old tables.

        Returns whether it took the place of an earlier one.
        """
        identity = f"{self.subject.noun}.json"
        try:
            digest = json.loads((folder / identity).read_bytes())["digest"]
        except (OSError, ValueError, LookupError, TypeError):
            digest = None
        with writing_to(folder), TemporaryDirectory() as draft:
            write(Path(draft))
            paths = sorted(path for path in Path(draft).rglob("*") if path.is_file())
            files = {path.relative_to(draft).as_posix(): path.read_bytes for path in paths}
            # This goes first, so that an export that was killed knows its own folder when it is repeated.
            files = {identity: files[identity]} | files
            is_ours: bool = digest == self.subject.digest
            publish({**files, **(more or {})}, folder, self.subject.noun, replace=is_ours)
        return is_ours


def reporter_of(subject: Reported) -> Reporter[Any, Any]:
    return cast(Reporter[Any, Any], import_string(REPORTERS[subject.noun])(subject))
