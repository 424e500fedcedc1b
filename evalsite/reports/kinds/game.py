"""The report and the export of a game."""

from functools import partial
from pathlib import Path
from typing import Any

from analysis.games.folder import data_files, write_folder
from analysis.games.record import GameRecord
from analysis.games.report import build_report
from analysis.spreadsheet import csv_bytes
from analysis.studies.folder import json_files
from analysis.studies.report import Report
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.models import Picture
from evalsite.corpus.store import stored_files
from evalsite.corpus.writers.unc import unc_contents
from evalsite.game.counted_expressions import verified_in
from evalsite.game.models import Game
from evalsite.game.to_dataset import harvested_in, records_of
from evalsite.reports.collect_game import Played, collect_game
from evalsite.reports.kinds import ABOUT, Reporter, Rules
from evalsite.reports.snapshot import snapshot

MOST_PIXELS = 1000 * 640 * 480
"""A download is held in memory, which a whole dataset's pictures, or a few dozen large photos, would fill."""


class GameReporter(Reporter[Game, Played]):
    what, exporting = "a game", "Making tables, figures and the dataset"
    judged_as = "object__source_id"
    files = {
        "rounds.csv": "a row for each round",
        "expressions.csv": "a row for each expression",
        "players.csv": "a row for each player",
        "game.json": "the frozen design",
    } | ABOUT

    def state(self) -> dict[str, Any]:
        game, standing = self.subject, ("pk", "finished_at", "excluded", "unconfirmed", "withdrew", "erased")
        return {
            "state": game.state,
            "dataset": game.dataset.fingerprint,
            "names": [game.dataset.name, game.systems],
            "players": list(game.players.order_by("pk").values_list(*standing)),
            "rounds": list(game.rounds.order_by("pk").values_list()),
            "phrases": list(game.phrases.order_by("pk").values_list()),
        }

    def read(self, optional: tuple[str, ...] = ()) -> Played:
        with snapshot():
            return Played(collect_game(self.subject), harvested_in(self.subject))

    def record(self) -> GameRecord:
        return collect_game(self.subject)

    def report(self, data: Played, rules: Rules) -> Report:
        return build_report(data.record)

    def export(self, data: Played, folder: Path, *, with_pictures: bool = True) -> None:
        game, harvest = self.subject, records_of(self.subject, data.harvested)
        pictures = stored_files(game.dataset, {picture.id for picture in harvest.pictures if with_pictures})
        dataset = unc_contents(harvest, pictures, "dataset") if harvest.targets else {}
        if self._publish(partial(write_folder, data.record), folder, dataset) and not dataset:
            # Whatever the earlier export held has been withheld since.
            with writing_to(folder):
                for path in [*(folder / "dataset").glob("refs(*).p"), folder / "dataset" / "instances.json"]:
                    path.unlink(missing_ok=True)

    def export_for_download(self, data: Played, folder: Path, optional: tuple[str, ...]) -> None:
        self.export(data, folder, with_pictures=not self.has_too_many_pictures())

    def has_too_many_pictures(self) -> bool:
        pictures = Picture.objects.filter(pk__in=verified_in(self.subject).values("target__picture"))
        return sum(width * height for width, height in pictures.values_list("width", "height")) > MOST_PIXELS

    def file(self, data: Played, report: Report | None, name: str) -> bytes:
        if name in (frames := data_files(data.record)):
            return csv_bytes(frames[name])
        return json_files(report or build_report(data.record), ("game.json", data.record.game))[name].encode()
