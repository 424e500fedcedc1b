"""The demo's two studies."""

from functools import cache

from evalsite.corpus.models import HUMAN, Dataset
from evalsite.database import writing
from evalsite.demo.corpus import SYSTEMS, create_shapes, lay_out_all
from evalsite.demo.scenes.wording import true_words
from evalsite.studies import lifecycle
from evalsite.studies.models import Study
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.simulation.persona import Knowledge
from evalsite.studies.studyfile import parse_design

DATASET = "shapes"
FILLED, TO_TRY = "demo-simulated", "demo-try-it"


def prepare_demo() -> Study:
    """Make whatever is missing, and return the study that is open to the visitor."""
    dataset = create_shapes(DATASET)
    # One transaction each, so that an interrupted start leaves no half-made study.
    with writing():
        if _open(FILLED, splits=["testA", "testB"], targets=30):
            fill_directly(FILLED, _eyesight(dataset))
            lifecycle.close_study(FILLED)
    with writing():
        _open(TO_TRY, splits=["testA"], targets=50, batch=5, judgments=1, quorum=1, assignments_per_worker=2)
    return lifecycle.find_study(TO_TRY)


def _eyesight(dataset: Dataset) -> Knowledge:
    """Since we drew the scenes, simulated workers can know them as someone who looks would."""
    ids = dict(dataset.pictures.values_list("pk", "source_id"))
    scenes = {picture_id: scene for picture_id, _, scene, _ in lay_out_all()}
    return cache(
        lambda picture: {tuple(t.box): true_words(t, scenes[ids[picture]]) for t in scenes[ids[picture]]}
    )


def _open(name: str, **keys: object) -> bool:
    if Study.objects.filter(name=name).exists():
        return False
    shared = {"name": name, "task": "locate", "dataset": DATASET, "systems": [*SYSTEMS, HUMAN]}
    lifecycle.create_study(parse_design(shared | keys))
    lifecycle.open_study(name)
    return True
