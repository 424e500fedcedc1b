"""Looks, and workers who fall silent or withdraw."""

import pytest

from evalsite.studies import looks, protocol
from evalsite.studies.models import Answer, Trial
from evalsite.studies.withdrawal import withdraw
from tests.crowd import Participant, opened
from tests.judgments.files import run
from tests.sequential import SEQUENTIAL, alpha_pulls_ahead, alpha_wins, import_many, work_directly


@pytest.fixture
def study(db, tmp_path):
    import_many(tmp_path)
    return opened(**SEQUENTIAL)


def decided(study):
    return list(study.looks.order_by("number").values_list("outcome", "judgments"))


def test_a_silent_worker_holds_a_look_up_for_five_minutes_and_can_still_finish(study, wait):
    alpha_wins(silent := Participant(study))
    for _ in range(3):
        work_directly(study)
    wait(4)
    looks.decide_due(study)
    assert study.slots.filter(trial__worker__number=1).count() == 8
    wait(2)
    work_directly(study)
    assert decided(study) == [("difference", 32)]
    assert silent.finish(alpha_wins).step["code"]
    assert Answer.objects.filter(trial__worker__number=1).count() == 8


def test_a_services_worker_keeps_the_whole_lease(study, wait):
    protocol.join(study.key, pay="service")
    for _ in range(3):
        work_directly(study)
    wait(6)
    looks.decide_due(study)
    assert study.slots.filter(trial__worker__number=1).count() == 8


def test_erased_answers_are_collected_again_before_the_next_look_and_decisions_stand(study):
    def work(count):
        for _ in range(count):
            work_directly(study, hits=alpha_pulls_ahead)

    def erase(number):
        withdraw(study.workers.get(number=number), erase=True)
        assert not Trial.objects.filter(worker__number=number).exists()

    work(3)
    erase(1)
    work(1)
    assert decided(study) == []
    work(1)
    erase(2)
    work(4)
    assert decided(study) == [("continue", 32)]
    work(1)
    erase(3)
    assert decided(study) == [("continue", 32), ("difference", 64)]
    assert "Judgments: 56 of 56" in run("study", "status", "pilot")
    assert "CHANGED" in run("report", "pilot")
