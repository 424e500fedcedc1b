"""Each task together with every type of question, a questionnaire, another language and a study's life."""

import json

import pytest
from django.core.management import call_command

from evalsite.studies.models import Answer, QuestionnaireReply
from evalsite.studies.simulation.crowd import fill_directly
from tests.crowd import Participant, add_sets, opened
from tests.studies.test_questionnaire import ASKING, QUESTIONS
from tests.withdrawals.conftest import home  # noqa: F401
from tests.withdrawals.steps import leave

WORDS = {"name": "needless", "text": "Which?", "type": "words"}
GIVEN = {"native": 0, "age": 2, "devices": [2], "job": "مرحبا", "needless": [1]}
FIRST = {
    "point": {"point": None, "reason": "several"},
    "compare": {"choice": 0},
    "rate-set": {"unambiguous": [True, False], "diversity": 2},
    "questionnaire": {"answers": {"age": 1}, "comment": "Danke"},
    "feedback": {},
}
pytestmark = pytest.mark.usefixtures("home", "blocks", "data_only")


def act(worker):
    step = worker.step
    assert not any(name in json.dumps(step) for name in ("sys_", "masks", "truth", "role"))
    given = FIRST.get(step["kind"])
    if given is None:
        given = {"ratings": {each["name"]: GIVEN[each["name"]] for each in step["questions"]}}
    assert worker.send(given).status_code == 200


def fill(study):
    while study.slots.filter(trial=None).exists():
        Participant(study).finish(act)


def report():
    return json.loads(call_command("report", "pilot", "--format", "json"))


@pytest.mark.parametrize("task", ["point", "compare", "rate-set"])
def test_every_type_of_question_lasts_through_a_studys_life(tmp_path, task):
    """Two of four targets are rated, each by two workers, and each has a text or set from two systems."""
    for name in "abc":
        add_sets(tmp_path, f"sys_{name}", [f"{name} {{}} one", f"{name} {{}} two"])
    keys = (
        {"set_size": 2, "questions": QUESTIONS} if task == "rate-set" else {"questions": [*QUESTIONS, WORDS]}
    )
    keys |= {"systems": ["sys_a", "sys_b"], "judgments": 2, "rated_share": 0.5, "language": "de"}
    study = opened(task=task, **keys | ASKING)
    fill(study)
    rated = [each["ratings"] for each in Answer.objects.values_list("data", flat=True) if "ratings" in each]
    stored = GIVEN | {"needless": {"marked": [1], "words": 3}}
    assert rated == [{each["name"]: stored[each["name"]] for each in keys["questions"]}] * 8

    call_command("study", "extend", "pilot", "--systems", "sys_c", "--against", "sys_a")
    leave(Participant(study).finish(act), erase=True)
    fill(study)
    assert QuestionnaireReply.objects.count() == study.workers.filter(withdrew=False).count()

    before = report()
    call_command("export", "pilot", "--out", out := tmp_path / "out", "--no-meteor")
    call_command("rename", "system", "blocks", "sys_a", "sys_z")
    call_command("backup", tmp_path / "backup.zip")
    call_command("flush", interactive=False)
    call_command("restore", tmp_path / "backup.zip")
    after = report()
    assert (after["signature"], after["counts"]) == (before["signature"], before["counts"])
    call_command("replicate", out, "--images", tmp_path / "images", "--name", "again")
    assert fill_directly("again")
