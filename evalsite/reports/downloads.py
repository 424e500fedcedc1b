"""Exports as bytes: one data file, or a whole folder as a zip."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.attributes import Tagger
from analysis.attributes.folder import write_analysis
from analysis.games import folder as game_folder
from analysis.spreadsheet import csv_bytes
from analysis.studies import folder as study_folder
from evalsite.game.counting import verified_in
from evalsite.game.models import Game
from evalsite.reports import analysing
from evalsite.reports.collect import collect
from evalsite.reports.collect_game import collect_game
from evalsite.reports.export import collect_with_workers, export_game, export_study
from evalsite.reports.keeping import kept_results
from evalsite.studies.models import Study

MOST_PICTURES = 1000
"""A download is held in memory, which the pictures of a whole dataset would fill."""


def has_too_many_pictures(subject: Study | Game) -> bool:
    if isinstance(subject, Study):
        return False
    return verified_in(subject).values("target__picture").distinct().count() > MOST_PICTURES


def export_zip(subject: Study | Game, *, meteor: bool = False) -> bytes:
    with TemporaryDirectory() as place:
        folder = Path(place, "export")
        if isinstance(subject, Game):
            export_game(subject, folder, with_pictures=not has_too_many_pictures(subject))
        else:
            export_study(subject, folder, meteor=meteor)
        return zipped(folder)


def analysis_zip(source: analysing.Source, names: list[str], split: str | None, tagger: Tagger) -> bytes:
    with TemporaryDirectory() as place:
        write_analysis(analysing.analysis_of(source, names, split, tagger), tagger, Path(place))
        return zipped(Path(place))


def zipped(folder: Path) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                archive.write(path, path.relative_to(folder))
    return packed.getvalue()


def export_file(subject: Study | Game, name: str) -> bytes:
    """A CSV or JSON file of the folder's top level, without the wait for tables and figures."""
    if isinstance(subject, Game):
        played = collect_game(subject)
        frames, facts = game_folder.data_files(played), ("game.json", played.game)
    else:
        of_workers = name in ("workers.csv", "dictionary.csv")
        (record, uncounted), workers = (
            collect_with_workers(subject) if of_workers else (collect(subject), None)
        )
        frames = study_folder.data_files(record, uncounted, workers)
        facts = ("study.json", record.study)
    if name not in frames:
        return study_folder.json_files(kept_results(subject).report, facts)[name].encode()
    return csv_bytes(frames[name])
