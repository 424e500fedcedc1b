"""Exports as bytes: one data file, or a whole folder as a zip. They follow the frozen rule."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.attributes import Tagger
from analysis.attributes.folder import write_analysis
from analysis.games import folder as game_folder
from analysis.spreadsheet import csv_bytes
from analysis.studies import build_report
from analysis.studies import folder as study_folder
from evalsite.corpus.models import Picture
from evalsite.game.counted_expressions import verified_in
from evalsite.game.models import Game
from evalsite.judgments.models import Import
from evalsite.reports import attributes
from evalsite.reports.cache import Results
from evalsite.reports.collect import Collected
from evalsite.reports.export import export_game, export_import, export_study, workers_of
from evalsite.reports.stimulus_tables import stimuli_of
from evalsite.studies.models import Study

MOST_PIXELS = 1000 * 640 * 480
"""A download is held in memory, which a whole dataset's pictures, or a few dozen large photos, would fill."""


def has_too_many_pictures(subject: Study | Game) -> bool:
    if isinstance(subject, Study):
        return False
    pictures = Picture.objects.filter(pk__in=verified_in(subject).values("target__picture"))
    return sum(width * height for width, height in pictures.values_list("width", "height")) > MOST_PIXELS


def export_zip(subject: Study | Game | Import, results: Results, *, meteor: bool = False) -> bytes:
    with TemporaryDirectory() as place:
        folder = Path(place, "export")
        if isinstance(subject, Game):
            export_game(subject, folder, results.data, with_pictures=not has_too_many_pictures(subject))
        elif isinstance(subject, Import):
            export_import(results.data, folder)
        else:
            export_study(subject, folder, _with_meteor(subject, results.data) if meteor else results.data)
        return zipped(folder)


def _with_meteor(study: Study, collected: Collected) -> Collected:
    stimuli, record = stimuli_of(study, optional=("meteor",)), collected.record
    facts = record.study | {"score_notes": stimuli.score_notes}
    return collected._replace(record=replace(record, study=facts, stimuli=stimuli.by_system))


def analysis_zip(source: attributes.Source, names: list[str], split: str | None, tagger: Tagger) -> bytes:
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


def export_file(subject: Study | Game, results: Results, name: str) -> bytes:
    """A CSV or JSON file of the folder's top level, without the wait for tables and figures."""
    record, report = results.data.record, results.report
    if isinstance(subject, Game):
        frames, facts = game_folder.data_files(record), ("game.json", record.game)
    else:
        of_workers = name in ("workers.csv", "dictionary.csv")
        workers = workers_of(subject, results.data.roster) if of_workers else None
        frames, facts = (
            study_folder.data_files(record, results.data.uncounted, workers),
            ("study.json", record.study),
        )
    if name in frames:
        return csv_bytes(frames[name])
    return study_folder.json_files(build_report(record) if results.rules else report, facts)[name].encode()
