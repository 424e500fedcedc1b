"""Whole export folders as zips. They follow the frozen rule."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.attributes import Tagger
from analysis.attributes.folder import write_analysis
from evalsite.crowd.models import Reported
from evalsite.reports import attributes
from evalsite.reports.cache import Results
from evalsite.reports.kinds import reporter_of
from evalsite.reports.sources import Source


def export_zip(subject: Reported, results: Results, optional: tuple[str, ...] = ()) -> bytes:
    with TemporaryDirectory() as place:
        folder = Path(place, "export")
        reporter_of(subject).export_for_download(results.data, folder, optional)
        return zipped(folder)


def analysis_zip(source: Source, names: list[str], split: str | None, tagger: Tagger) -> bytes:
    with TemporaryDirectory() as place:
        write_analysis(attributes.analysis_of(source, names, split, tagger), tagger, Path(place))
        return zipped(Path(place))


def zipped(folder: Path) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                archive.write(path, path.relative_to(folder))
    return packed.getvalue()
