"""The report and the export of judgments from elsewhere."""

from pathlib import Path
from tempfile import TemporaryDirectory

from analysis.imported.folder import write_folder
from analysis.imported.report import build_report
from analysis.studies import Report
from evalsite.corpus.publishing import publish
from evalsite.judgments.models import Import
from evalsite.reports.downloads import zipped
from evalsite.reports.export import describes, drafted
from evalsite.reports.keeping import kept
from evalsite.reports.results import imported_record


def kept_report(stored: Import) -> Report:
    return kept(
        "reports", lambda: (stored.name, stored.digest), lambda: build_report(imported_record(stored))
    )


def export_import(stored: Import, folder: Path) -> None:
    with drafted(lambda draft: write_folder(imported_record(stored), draft), folder) as files:
        publish(files, folder, "import", replace=describes(folder / "import.json", stored.digest))


def import_zip(stored: Import) -> bytes:
    with TemporaryDirectory() as place:
        write_folder(imported_record(stored), Path(place))
        return zipped(Path(place))
