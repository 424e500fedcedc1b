"""The export folder of a study or a game."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis import games, studies
from evalsite.corpus.publishing import Contents, publish, writing_to
from evalsite.corpus.store import stored_files
from evalsite.corpus.writers.unc import unc_contents
from evalsite.game.harvest import records_of
from evalsite.game.models import Game
from evalsite.reports.collect import Collected, stimuli_of, with_answers
from evalsite.reports.collect_game import collect_game
from evalsite.reports.snapshot import snapshot
from evalsite.studies import quality
from evalsite.studies.models import Study


def export_study(study: Study, folder: Path, *, meteor: bool = True) -> None:
    """Write the export, over an earlier one of the same study but over nothing else."""
    collected, workers = collect_with_workers(study, meteor=meteor)
    with drafted(lambda draft: studies.write_folder(*collected, draft, workers=workers), folder) as files:
        publish(files, folder, "study", replace=describes(folder / "study.json", study.digest))


def collect_with_workers(study: Study, *, meteor: bool = False) -> tuple[Collected, pd.DataFrame]:
    # Scoring can take minutes, and while a snapshot lasts the database must keep every old row.
    stimuli = stimuli_of(study, meteor=meteor)
    with snapshot():
        return with_answers(study, stimuli), workers_of(study)


def workers_of(study: Study) -> pd.DataFrame:
    workers = pd.DataFrame(quality.quality_of(study), columns=list(quality.COLUMNS))
    workers.insert(0, "simulated", study.simulated)
    return workers


def export_game(game: Game, folder: Path, *, with_pictures: bool = True) -> None:
    with snapshot():
        record, harvest = collect_game(game), records_of(game)
    pictures = stored_files(game.dataset, {picture.id for picture in harvest.pictures if with_pictures})
    dataset = unc_contents(harvest, pictures, "dataset")
    earlier = describes(folder / "game.json", game.digest)
    with drafted(lambda draft: games.write_folder(record, draft), folder) as files:
        publish({**files, **(dataset if harvest.targets else {})}, folder, "game", replace=earlier)
        if earlier and not harvest.targets:
            # Whatever the earlier export held has been withheld since.
            for path in [*(folder / "dataset").glob("refs(*).p"), folder / "dataset" / "instances.json"]:
                path.unlink(missing_ok=True)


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
