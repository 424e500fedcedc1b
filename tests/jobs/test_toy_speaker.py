"""A speaker that the source knows nothing of, by command, as a queued job and from the console."""

import pytest
from django.core.management import call_command

from evalsite.corpus.models import Dataset, System
from evalsite.corpus.outputs import export_outputs
from evalsite.errors import InputError
from evalsite.jobs import runner, states, submit
from evalsite.jobs.models import Job
from evalsite.jobs.speakers.registry import SPEAKERS
from tests.conftest import signed_in
from tests.crowd import import_blocks
from tests.toys.pointer import Pointer

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _toy(tmp_path, monkeypatch):
    monkeypatch.setitem(SPEAKERS, "pointer", "tests.toys.pointer.Pointer")
    monkeypatch.setattr(submit, "can_run_models", lambda: False)
    import_blocks(tmp_path, 2)


def generate(*words, speaker="pointer"):
    return call_command("generate", "blocks", speaker, "--split", "testA", "--system", "ours", *words)


def work_off():
    runner.run(states.claim(states.waiting(needs_torch=False).get().pk, foreground=False))


@pytest.fixture
def client():
    return signed_in("researcher")


def post(client, **typed):
    usual = {"speaker": "pointer", "dataset": Dataset.objects.get().pk, "split": "testA", "system": "ours"}
    return client.post("/models/rules/", usual | typed)


@pytest.mark.parametrize("way", ["command", "queue", "page"])
def test_each_way_stores_the_same_system_without_torch(way, client):
    if way == "command":
        assert (
            generate("--first-word", "that") == "Stored the system 'ours': 1 for each of 4 targets of testA."
        )
    elif way == "queue":
        assert "under `serve`;" in generate("--first-word", "that", "--queue")
        work_off()
    else:
        assert "pointer: left or right" in client.get("/models/rules/").text
        assert post(client, first_word="that").url == f"/jobs/{Job.objects.get().pk}/"
        work_off()
    said = [row["sent"] for row in export_outputs("blocks", "ours")]
    assert said == ["that left block", "that right block"] * 2
    origin = System.objects.get(name="ours").origin
    assert origin == {"speaker": "pointer", "first_word": "that", "n": 1, "seed": 1}
    assert list(Job.objects.values_list("kind", "state")) == [("generate", "done")]


def test_a_refusal_names_the_flag_in_a_terminal_and_the_field_on_the_page(client):
    with pytest.raises(InputError, match=r"^--first-word must be one word"):
        generate("--first-word", "a b")
    assert post(client, first_word="a b").context["form"].errors == {
        "first_word": ["“First word” must be one word."]
    }
    with pytest.raises(InputError, match=r"--first-word is for the speakers \(pointer\), not rule-based"):
        generate("--first-word", "a", speaker="voa")
    assert list(post(client, fit_split="testA").context["form"].errors) == ["fit_split"]
    assert not Job.objects.exists()


def test_a_failure_is_kept_in_both_wordings_until_the_job_is_retried(client):
    generate("--queue")
    job = Job.objects.get()
    generate(speaker="type-only")
    work_off()
    assert call_command("job", "show", job.pk).endswith("Choose another name, or add --replace.")
    for address in (f"/jobs/{job.pk}/", "/jobs/"):
        assert "or tick “Replace a system of this name”." in client.get(address).text
    System.objects.get(name="ours").delete()
    call_command("job", "retry", job.pk)
    work_off()
    job.refresh_from_db()
    assert (job.state, job.page_outcome) == ("done", "")


def test_one_that_needs_torch_says_so_or_goes_to_the_workers_of_models(monkeypatch):
    monkeypatch.setattr(Pointer, "needs_torch", True)
    with pytest.raises(InputError, match="need PyTorch"):
        generate()
    monkeypatch.setattr(submit, "can_run_models", lambda: True)
    generate("--queue", "--device", "cpu")
    assert states.waiting(needs_torch=True).get().arguments["device"] == "cpu"
    assert not states.waiting(needs_torch=False).exists()
