import random
from collections import Counter

import pytest

from evalsite.crowd import lifecycle
from evalsite.crowd.exclusions import exclude_member, reinstate_member
from evalsite.studies.models import Answer, Slot, Trial
from evalsite.studies.progress import progress_of
from tests.crowd import RATINGS, Participant, fill, knock, opened

pytestmark = pytest.mark.usefixtures("blocks")

ALONE = {"systems": ["alpha"], "judgments": 1, "quorum": 1}


def test_a_quitters_slots_return_after_the_lease_and_their_judgments_stay(wait):
    study = opened(**ALONE)
    Participant(study).judge()
    wait(29)
    assert knock(study).json()["error"] == "full"
    wait(2)
    assert (progress_of(study).filled, progress_of(study).free) == (1, 3)
    assert Participant(study).step["progress"]["total"] == 3


def test_every_answer_renews_the_lease(wait):
    study = opened(**ALONE)
    worker = Participant(study)
    for _ in range(3):
        wait(20)
        assert knock(study).json()["error"] == "full"
        worker.judge()


def test_a_late_worker_carries_on_if_nobody_took_their_place(wait):
    study = opened(**ALONE)
    worker = Participant(study)
    wait(600)
    worker.finish()
    assert progress_of(study).filled == 4


def test_a_late_answer_is_kept_and_thanked_but_overfills_nothing(wait):
    study = opened(**ALONE)
    late = Participant(study)
    wait(31)
    Participant(study).finish()
    late.send({"box": [1, 2, 3, 4]})
    assert "Welcome back" in late.step["notice"]
    late.send({"ratings": RATINGS})
    assert late.step["code"]
    assert Answer.objects.filter(trial__worker__number=1).count() == 2
    assert list(Slot.objects.values_list("trial__worker__number", flat=True)) == [2] * 4


def test_a_late_worker_gets_the_slots_of_one_who_quit_after_them(wait):
    study = opened(**ALONE)
    late = Participant(study)
    wait(31)
    Participant(study)
    wait(31)
    late.finish()
    assert list(Slot.objects.values_list("trial__worker__number", flat=True)) == [1] * 4


def test_a_late_answer_counts_after_all_if_its_slot_comes_free(wait):
    study = opened(**ALONE)
    late = Participant(study)
    wait(31)
    Participant(study)
    late.finish()
    assert progress_of(study).filled == 0
    wait(31)
    assert Participant(study).step["progress"]["total"] == 3
    assert progress_of(study).filled == 1


@pytest.mark.parametrize("seed", range(5))
def test_whatever_workers_and_the_researcher_do_every_stimulus_ends_at_its_count(wait, seed):
    chance, study = random.Random(seed), opened(targets=6, batch=3)
    workers, acknowledged = [], set()
    for turn in range(150):
        roll = chance.random()
        if roll < 0.2 or not workers:
            if knock(study, nonce=f"{turn:016}").status_code == 200:
                workers.append(Participant(study, nonce=f"{turn:016}"))
        elif roll < 0.3:
            wait(chance.uniform(5, 40))
        elif roll < 0.35:
            number = chance.randint(1, len(workers))
            if study.workers.get(number=number).excluded:
                reinstate_member("pilot", f"w{number:04}")
            else:
                exclude_member("pilot", f"w{number:04}", "Too fast")
        elif roll < 0.37:
            lifecycle.close_subject("pilot")
        elif roll < 0.45:
            lifecycle.open_subject("pilot", reopen=True)
        elif (worker := chance.choice(workers)).step["kind"] != "done":
            acknowledged.add(worker.step["id"])
            assert worker.send({"box": None, "ratings": RATINGS}).status_code == 200
    lifecycle.open_subject("pilot", reopen=True)
    wait(31)
    if knock(study, nonce="the last to come").status_code == 200:
        Participant(study, nonce="the last to come").finish()
    fill(study)

    assert acknowledged <= {f"{key}.{kind}" for key, kind in Answer.objects.values_list("trial__key", "kind")}
    judgments = Trial.objects.exclude(slot=None).filter(answered=2, worker__excluded=False)
    assert sorted(Counter(judgments.values_list("stimulus")).values()) == [3] * 12
    assert all(trial.slot.stimulus_id == trial.stimulus_id for trial in judgments)
    assert max(Counter(Trial.objects.values_list("worker", "stimulus__target__picture")).values()) == 1
