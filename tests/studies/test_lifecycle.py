import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command

from evalsite.corpus.models import Picture
from evalsite.crowd import lifecycle
from evalsite.crowd.exclusions import exclude_member, reinstate_member
from evalsite.errors import InputError
from evalsite.studies.assignments import assignments_of
from evalsite.studies.models import Answer, Slot, Study
from evalsite.studies.progress import progress_of
from evalsite.studies.protocol import simulation_pass
from evalsite.studies.simulation.crowd import fill_directly, reserve_for_simulation
from tests.crowd import RATINGS, Participant, add_system, design, fill, knock, opened

pytestmark = pytest.mark.usefixtures("blocks")


def test_a_draft_can_be_replaced_but_not_joined():
    lifecycle.save_draft(design(targets=3))
    lifecycle.save_draft(design(targets=5))
    assert knock(Study.objects.get()).status_code == 404
    assert lifecycle.open_subject("pilot").targets.count() == 5


def test_an_opened_study_is_frozen(tmp_path):
    study = opened(systems=["alpha"])
    add_system(tmp_path, "alpha", [(ref, "changed") for ref in range(24)], replace=True)
    with pytest.raises(InputError, match="frozen"):
        lifecycle.save_draft(design())
    lifecycle.pause_subject("pilot")
    assert lifecycle.open_subject("pilot").digest == study.digest
    assert Slot.objects.count() == 12
    assert Participant(study).step["text"].startswith("that ")


def test_a_damaged_picture_is_named_and_the_study_stays_a_draft():
    Picture.objects.update(file=default_storage.save("cut.jpg", ContentFile(b"\xff\xd8\xff")))
    with pytest.raises(InputError, match=r"COCO_train2014_\d+\.jpg cannot be shown"):
        opened()
    assert (Study.objects.get().state, Slot.objects.count()) == ("draft", 0)


def test_a_pause_lets_those_at_work_finish():
    study = opened()
    worker = Participant(study)
    lifecycle.pause_subject("pilot")
    assert knock(study).json()["error"] == "paused"
    worker.finish()
    assert progress_of(study).filled == 4


def test_closing_fixes_the_results_and_gives_those_at_work_their_code():
    study = opened()
    worker = Participant(study)
    worker.judge()
    worker.send({"box": None})
    lifecycle.close_subject("pilot")
    worker.send({"ratings": RATINGS})
    assert worker.step["code"] == assignments_of(study)[0]["code"]
    assert (Answer.objects.count(), progress_of(study).filled) == (4, 1)
    assert (knock(study).json()["error"], assignments_of(study)[0]["state"]) == ("closed", "stopped")
    with pytest.raises(InputError, match="--reopen"):
        lifecycle.open_subject("pilot")


def test_an_exclusion_reopens_slots_and_deletes_nothing():
    study = opened()
    fill(study)
    assert exclude_member("pilot", "w0002", "Same box every time") == 4
    assert (progress_of(study).free, Answer.objects.count()) == (4, 48)
    assert [row["excluded"] for row in assignments_of(study)][:3] == [None, "Same box every time", None]
    assert fill(study) == 1


def test_a_mistaken_exclusion_can_be_revoked_even_after_closing():
    study = opened()
    fill(study)
    lifecycle.close_subject("pilot")
    assert "--reopen" in call_command("study", "exclude", "pilot", "w0001", "--reason", "Meant w0006")
    with pytest.raises(InputError, match="already"):
        exclude_member("pilot", "w0001", "Another reason")
    assert reinstate_member("pilot", "w0001") == 4
    assert (progress_of(study).filled, progress_of(study).excluded) == (24, 0)
    assert study.workers.get(number=1).exclusions.get().revoked_at


def test_an_excluded_worker_gets_a_code_and_no_further_slot():
    study = opened()
    worker = Participant(study)
    exclude_member("pilot", "w0001", "A test run")
    assert worker.refresh()["code"]
    assert progress_of(study).free == 24


def test_people_cannot_join_a_simulated_study():
    study = opened()
    fill_directly("pilot")
    assert progress_of(study).filled == 24
    assert knock(study).json()["error"] == "simulated"
    assert assignments_of(Study.objects.get())[0]["worker"] == "simulated-0001"


def test_simulated_workers_cannot_join_people():
    study = opened()
    Participant(study)
    with pytest.raises(InputError, match="People have joined"):
        reserve_for_simulation("pilot")
    assert knock(study, simulation=simulation_pass(study)).json()["error"] == "simulated"


def test_create_says_what_the_study_needs_and_names_the_file_when_it_cannot(tmp_path):
    path = tmp_path / "pilot.toml"
    keys = 'name = "pilot"\ntask = "locate"\ndataset = "blocks"\nsplits = ["testA"]\n'
    keys += 'systems = ["alpha", "human"]\n'
    path.write_text(keys)
    with pytest.raises(InputError, match=r"pilot\.toml: targets = 60 .* 12 or less"):
        call_command("study", "create", path)
    assert not Study.objects.exists()
    path.write_text(keys + "targets = 10\nbatch = 4")
    said = call_command("study", "create", path)
    assert all(need in said for need in ("10 targets", "60 judgments", "15 distinct workers"))
