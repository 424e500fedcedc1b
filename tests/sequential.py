"""A small study with three looks: each part has 16 targets and 32 slots, which four workers fill."""

from evalsite.studies import protocol
from evalsite.studies.models import Stimulus
from tests.crowd import RATINGS, import_blocks

SEQUENTIAL = {"targets": 48, "judgments": 1, "looks": 3, "batch": 8, "questions": []}


def import_many(folder):
    import_blocks(folder, pictures=48)


def is_alphas(stimulus):
    return stimulus.systems == ["alpha"]


def alpha_pulls_ahead(stimulus):
    """Say whether a stimulus is found, if beta misses a quarter of the first part and all of the others."""
    return is_alphas(stimulus) or (stimulus.target.part == 1 and stimulus.target_id % 4)


def alpha_wins(participant):
    participant.judge("target" if is_alphas(participant.stimulus) else None)


def work_directly(study, joined=None, hits=is_alphas, ratings=RATINGS):
    """Do one assignment without HTTP, finding the stimuli that `hits` chooses. Returns the last step."""
    token, step = joined or protocol.join(study.key)
    while step["kind"] != "done":
        stimulus = Stimulus.objects.select_related("target").get(trials__key=step["id"].split(".")[0])
        given = {"box": stimulus.target.box if hits(stimulus) else None, "ratings": ratings}
        step = protocol.answer(token, step["id"], given)
    return step
