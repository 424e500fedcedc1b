"""The demo's studies: of each task, one filled by simulated workers and one to try.

A further one stopped early. The demo's game is here too.
"""

from collections.abc import Callable
from functools import cache

from django.db import transaction

from evalsite.corpus.models import HUMAN, Dataset
from evalsite.crowd import lifecycle
from evalsite.crowd.subjects import find
from evalsite.demo.corpus import SPLIT, SYSTEMS, VARIETIES, add_set_systems, create_shapes, lay_out_all
from evalsite.demo.rules import IN_GAME, add_rule_systems, words_with_order
from evalsite.demo.scenes.layout import Thing
from evalsite.demo.scenes.wording import Scene, true_words
from evalsite.game.design import GameDesign
from evalsite.game.models import Game
from evalsite.storage.database import writing
from evalsite.studies.models import Study
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.simulation.persona import Knowledge
from evalsite.studies.study_file import parse_design

DATASET = "shapes"
FILLED, TO_TRY = "demo-simulated", "demo-try-it"
SETS_FILLED, SETS_TO_TRY = "demo-sets-simulated", "demo-sets-try-it"
RULES_FILLED, STOPPED = "demo-rules-simulated", "demo-stopped-early-simulated"
WITH_LOOKS = {"measure": "accuracy", "judgments": 1, "looks": 5, "rated_share": 0.25, "batch": 10}
SETS = {"task": "rate-set", "splits": [SPLIT], "systems": list(VARIETIES)}
GAME = "demo-game"
ONE_VISITOR = {"targets": 50, "judgments": 1, "quorum": 1, "assignments_per_worker": 2}


def prepare_demo() -> tuple[Study, Study]:
    """Make whatever is missing, and return the locate and rate-set studies that are open to the visitor."""
    dataset = create_shapes(DATASET)
    add_set_systems(dataset)
    add_rule_systems(dataset)
    eyesight = _eyesight(dataset)
    _fill(FILLED, eyesight, splits=["testA", "testB"], targets=20)
    _fill(SETS_FILLED, eyesight, **SETS, targets=12)
    # Hands are dealt at random, so it takes a wide gap for the study to stop early every time.
    pair = {"splits": [SPLIT], "systems": [HUMAN, "careless"]}
    _fill(STOPPED, eyesight, **pair, **WITH_LOOKS, targets=150, targets_per_picture=3)
    with_order = _eyesight(dataset, words_with_order)
    _fill(RULES_FILLED, with_order, splits=[SPLIT], systems=[*IN_GAME, "type-only"], targets=15)
    _open(TO_TRY, **ONE_VISITOR, splits=["testA"], batch=5)
    _open(SETS_TO_TRY, **ONE_VISITOR, **SETS, batch=3)
    return find(TO_TRY, Study), find(SETS_TO_TRY, Study)


def prepare_game() -> str:
    """Open the game, unless that has been done, and return its link."""
    if not Game.with_reports().filter(name=GAME).exists():
        systems = ["precise", *IN_GAME, HUMAN]
        lifecycle.save_draft(GameDesign(name=GAME, dataset=DATASET, splits=["train", "val"], systems=systems))
        lifecycle.open_subject(GAME)
    return find(GAME, Game).join_link


# One transaction a study, so that an interrupted start leaves none half made. It is not `writing`, inside
# which no look is decided.
def _fill(name: str, knowledge: Knowledge, **keys: object) -> None:
    with transaction.atomic():
        if _open(name, **keys):
            fill_directly(name, knowledge)
            if find(name, Study).state != Study.State.STOPPED:
                lifecycle.close_subject(name)


def _eyesight(dataset: Dataset, words: Callable[[Thing, Scene], set[str]] = true_words) -> Knowledge:
    """Since we drew the scenes, simulated workers can know them as someone who looks would."""
    ids = dict(dataset.pictures.values_list("pk", "source_id"))
    scenes = {picture_id: scene for picture_id, _, scene, _ in lay_out_all()}
    return cache(lambda picture: {tuple(t.box): words(t, scenes[ids[picture]]) for t in scenes[ids[picture]]})


def _open(name: str, **keys: object) -> bool:
    if Study.objects.filter(name=name).exists():
        return False
    shared = {"name": name, "task": "locate", "dataset": DATASET, "systems": [*SYSTEMS, HUMAN]}
    with writing():
        lifecycle.save_draft(parse_design(shared | keys))
        lifecycle.open_subject(name)
    return True
