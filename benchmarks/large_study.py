"""Large studies, made far faster than workers could: `python -m benchmarks.large_study NAME SLOTS`.

They go into the database that REFSTUDY_HOME and DATABASE_URL name. Importing this module sets Django up.
"""

import argparse
import json
import math
import os
import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, groupby, islice
from typing import Any, NamedTuple

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
django.setup()

from django.db import connection  # noqa: E402
from django.db.models import F  # noqa: E402
from django.utils import timezone  # noqa: E402

from benchmarks.large_dataset import SPLITS, large_dataset, systems_of  # noqa: E402
from benchmarks.large_game import large_game  # noqa: E402
from benchmarks.large_rows import Rows, moment, next_id  # noqa: E402
from evalsite.crowd.lifecycle import open_subject, save_draft  # noqa: E402
from evalsite.storage.database import migrate_if_needed, writing  # noqa: E402
from evalsite.studies import protocol  # noqa: E402
from evalsite.studies.models import Answer, Assignment, Exclusion, Study, Trial, Worker  # noqa: E402
from evalsite.studies.study_file import parse_design  # noqa: E402
from evalsite.studies.tasks import task_of  # noqa: E402

EXCLUDED = 0.02
"""The share of workers who were excluded, and whose slots someone else then filled."""


class Place(NamedTuple):
    slot: int
    stimulus: int
    picture: int
    box: list[float]
    ease: float
    """How often its system is understood."""


def large_study(name: str, slots: int, filled: float = 1, systems: int = 4, **keys: Any) -> Study:
    """An open study of `slots` slots, or a few more, on a new dataset of the same name.

    `keys` are those of a study file. The first `filled` of the slots are judged.
    """
    migrate_if_needed()
    design = {
        "name": name,
        "task": "locate",
        "dataset": name,
        "splits": SPLITS,
        "systems": list(systems_of(systems)),
    }
    task = parse_design(design | keys)
    targets = math.ceil(slots / (len(task.splits) * len(task.systems) * task.judgments))
    large_dataset(name, targets, task.texts_shown, task.systems)
    save_draft(parse_design(design | keys | {"targets": targets}))
    study = Study.objects.get(pk=open_subject(name).pk)
    fill(study, filled)
    return study


def fill(study: Study, share: float) -> None:
    """Judge the first slots of a study that nobody has joined, as workers who finished would have."""
    task, chance = task_of(study.design), random.Random(1)
    eases = systems_of(len(task.systems))
    columns = ("id", "stimulus", "stimulus__target__picture", "stimulus__target__box", "stimulus__systems")
    first = study.slots.order_by("id").values_list(*columns)[: round(share * study.slots.count())]
    if not (places := [Place._make([*row, eases[systems[0]]]) for *row, systems in first]):
        return
    began, numbers = timezone.now() - timedelta(days=1), count(1)
    # A trial's id follows from its slot's, so that one statement seats them all.
    offset = next_id(Trial) - places[0].slot
    unseated = count(places[-1].slot + offset + 1)
    with writing(), Rows(Worker, Exclusion, Assignment, Trial, Answer) as rows:
        for hand in _hands(places, task.batch):
            if chance.random() < EXCLUDED:
                trials = list(islice(unseated, len(hand)))
                _work(rows, study, next(numbers), dict(zip(trials, hand, strict=True)), began, excluded=True)
            _work(rows, study, next(numbers), {each.slot + offset: each for each in hand}, began)
        rows.flush()
        study.slots.filter(id__lte=places[-1].slot).update(trial=F("id") + offset)
    if connection.vendor == "postgresql":
        # Its own background process would have done so while the workers worked.
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")


def answer_once_more(study: Study) -> None:
    """A new worker does an assignment through the real protocol."""
    (token, step), chance = protocol.join(study.key), random.Random(1)
    while step["kind"] != "done":
        answers = _answers(study.design, Place(0, 0, 0, [20, 20, 40, 40], 0.7), 0.7, chance)
        step = protocol.answer(token, step["id"], answers[step["kind"]], 3)


def _hands(places: Sequence[Place], batch: int) -> Iterator[list[Place]]:
    """Each has one slot of each of `batch` pictures, and the systems take turns."""
    pictures = (list(group) for _, group in groupby(places, lambda place: place.picture))
    while block := list(islice(pictures, batch)):
        most = max(map(len, block))
        for turn in range(most):
            yield [each[n] for i, each in enumerate(block) if (n := (turn + i) % most) < len(each)]


def _work(
    rows: Rows, study: Study, number: int, trials: dict[int, Place], began: datetime, excluded: bool = False
) -> None:
    chance, tag = random.Random(number), f"{study.pk}-{number}"
    skill = -0.4 if excluded else chance.gauss(0, 0.08)
    now = began + timedelta(seconds=number)
    joined = moment(now)
    worker = rows.add(
        Worker, study_id=study.pk, number=number, key=tag, consented_at=joined, excluded=excluded
    )
    if excluded:
        rows.add(Exclusion, worker_id=worker, reason="Careless boxes.", created_at=joined)
    assignment = rows.upcoming(Assignment)
    made: list[tuple[type[Answer | Trial], dict[str, Any]]] = []
    for position, (trial, place) in enumerate(trials.items(), start=1):
        shown, ease = moment(now), place.ease + skill + (place.picture % 7 - 3) / 25
        steps = _answers(study.design, place, ease, chance)
        for kind, data in steps.items():
            seconds = round(chance.lognormvariate(1.6, 0.5), 3)
            now += timedelta(seconds=seconds + 0.2)
            answer = {"kind": kind, "data": json.dumps(data), "seconds": seconds, "created_at": moment(now)}
            made.append((Answer, answer | {"trial_id": trial}))
        whose = {"id": trial, "assignment_id": assignment, "worker_id": worker, "key": f"{tag}-{position}"}
        what = {"stimulus_id": place.stimulus, "picture_id": place.picture, "position": position}
        made.append(
            (Trial, whose | what | {"answered": len(steps), "shown_at": shown, "finished_at": moment(now)})
        )
    times = {"started_at": joined, "finished_at": moment(now), "expires_at": moment(now)}
    rows.add(Assignment, worker_id=worker, number=1, state="finished", size=len(trials), code=tag, **times)
    for model, values in made:
        rows.add(model, **values)


def _answers(design: dict[str, Any], place: Place, ease: float, chance: random.Random) -> dict[str, Any]:
    def rating(points: int) -> int:
        return min(points, max(1, round(chance.gauss(1 + ease * (points - 1), 1))))

    if design["task"] == "rate-set":
        size = design["set_size"]
        verdicts = [chance.random() < ease for _ in range(size)]
        order = chance.sample(range(size), size)
        return {"rate-set": {"unambiguous": verdicts, "diversity": rating(5), "order": order}}
    x, y, width, height = place.box
    if chance.random() > ease:
        x, y = chance.uniform(0, x), chance.uniform(0, y)
    box = [round(abs(side + chance.gauss(0, 1.5)), 1) for side in (x, y, width, height)]
    ratings = {
        each["name"]: int(chance.random() < ease) if each["scale"] == "yes-no" else rating(len(each["scale"]))
        for each in design["questions"]
    }
    located = {"locate": {"box": None if chance.random() < 0.04 else box}}
    return located | ({"rate": {"ratings": ratings}} if ratings else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("slots", type=int)
    parser.add_argument("--filled", type=float, default=1, metavar="SHARE")
    parser.add_argument("--task", choices=["locate", "rate-set", "game"], default="locate")
    given = parser.parse_args()
    if given.task == "game":
        migrate_if_needed()
        print(large_game(given.name, given.slots).key)
    else:
        print(large_study(given.name, given.slots, given.filled, task=given.task).key)


if __name__ == "__main__":
    main()
