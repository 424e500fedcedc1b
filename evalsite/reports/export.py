"""The export folder of a study, a game or imported judgments."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis import games
from analysis.imported import folder as imported_folder
from analysis.imported.record import Imported
from analysis.studies.folder import write_folder
from evalsite.corpus.export_folder import Contents, publish, writing_to
from evalsite.corpus.store import stored_files
from evalsite.corpus.writers.unc import unc_contents
from evalsite.game.models import Game
from evalsite.game.to_dataset import records_of
from evalsite.reports.collect import Collected
from evalsite.reports.collect_game import Played
from evalsite.studies import quality
from evalsite.studies.models import Study
from evalsite.studies.roster import Roster


def export_study(study: Study, folder: Path, collected: Collected) -> None:
    """Write the export, over an earlier one of the same study but over nothing else."""
    record, uncounted, roster = collected
    write = partial(write_folder, record, uncounted, workers=workers_of(study, roster))
    with drafted(write, folder) as files:
        publish(files, folder, "study", replace=describes(folder / "study.json", study.digest))


def workers_of(study: Study, roster: Roster) -> pd.DataFrame:
    workers = pd.DataFrame(quality.quality_of(study, roster=roster), columns=list(quality.COLUMNS))
    # These are empty for somebody whose answers were erased, which must not make fractions of the rest.
    workers = workers.astype(dict.fromkeys(["stimuli", "checks_passed", "checks"], "Int64"))
    workers.insert(0, "simulated", study.simulated)
    return workers


def export_game(game: Game, folder: Path, played: Played, *, with_pictures: bool = True) -> None:
    record, harvest = played.record, records_of(game, played.harvested)
    pictures = stored_files(game.dataset, {picture.id for picture in harvest.pictures if with_pictures})
    dataset = unc_contents(harvest, pictures, "dataset")
    earlier = describes(folder / "game.json", game.digest)
    with drafted(lambda draft: games.write_folder(record, draft), folder) as files:
        publish({**files, **(dataset if harvest.targets else {})}, folder, "game", replace=earlier)
        if earlier and not harvest.targets:
            # Whatever the earlier export held has been withheld since.
            for path in [*(folder / "dataset").glob("refs(*).p"), folder / "dataset" / "instances.json"]:
                path.unlink(missing_ok=True)


def export_import(record: Imported, folder: Path) -> None:
    with drafted(partial(imported_folder.write_folder, record), folder) as files:
        publish(files, folder, "import", replace=describes(folder / "import.json", record.digest))


@contextmanager
def drafted(write: Callable[[Path], None], folder: Path) -> Iterator[Contents]:
    """Made elsewhere first, so that a failure does not leave new data beside old tables."""
    with writing_to(folder), TemporaryDirectory() as draft:
        write(Path(draft))
        paths = sorted(path for path in Path(draft).rglob("*") if path.is_file())
        yield {path.relative_to(draft).as_posix(): path.read_bytes for path in paths}


def describes(path: Path, digest: str) -> bool:
    try:
        return bool(json.loads(path.read_bytes())["digest"] == digest)
    except (OSError, ValueError, LookupError, TypeError):
        return False
