"""A listener as a trained model: its command, its pages, and what happens to it afterwards."""

import json

import pytest
from django.core.management import call_command

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Dataset, Reference
from evalsite.errors import InputError
from evalsite.jobs.models import TrainedModel
from evalsite.jobs.tasks.trained_models import listen
from evalsite.jobs.withdrawal import erase_words
from generators.examples import Thing
from generators.observer import Observer
from generators.queries import Query
from tests import samples
from tests.crowd import import_blocks

pytestmark = pytest.mark.django_db(transaction=True)

SPLITS = ("train", "train", "val", "testA")


@pytest.fixture
def ear(tmp_path):
    import_blocks(tmp_path, 12, SPLITS)
    said = call_command("train", "blocks", "ear", "--arch", "listener", "--width", "16")
    assert "validation accuracy 100.0%" in said
    return TrainedModel.objects.get()


def chosen(model, text):
    things = [Thing("block", tuple(box)) for box in samples.BOXES.values()]
    return listen(model, [Query(text, "", *samples.SIZE, things)], "cpu", Observer())[0].chosen


def test_it_trains_on_and_is_renamed_and_deleted_but_does_not_speak(ear):
    call_command("train", "blocks", "ear", "--epochs", "13")
    call_command("rename", "model", "blocks", "ear", "other")
    ear.refresh_from_db()
    assert (ear.summary["epochs"], chosen(ear, "red"), chosen(ear, "blue")) == (13, 0, 1)
    with pytest.raises(InputError, match="other is a listener"):
        call_command("generate", "blocks", "other", "--split", "testA", "--system", "s")
    call_command("delete", "model", "blocks", "other", "--yes")
    assert not ear.folder.exists()


def test_an_erased_word_is_unknown_and_changes_the_digest(ear):
    before = ear.summary["checkpoint"]
    Reference.objects.filter(text__icontains="red").delete()
    assert erase_words(ear)
    ear.refresh_from_db()
    assert "red" not in json.loads((ear.folder / "model.json").read_text())["words"]
    assert (chosen(ear, "red"), chosen(ear, "blue")) == (None, 1)
    assert ear.summary["checkpoint"] != before


def test_the_console_trains_one_and_adds_siglip_on_another_dataset(ear, researcher, tmp_path):
    page = researcher.get(f"/models/{ear.pk}/").text
    assert "Validation accuracy" in page
    assert [word for word in ("CIDEr", "Heads", "Generate<") if word in page] == []
    asked = {"dataset": ear.dataset_id, "name": "second", "features": "geometry", "seed": 2}
    assert researcher.post("/models/train/?arch=listener", asked).status_code == 302
    assert TrainedModel.objects.get(name="second").settings == ear.settings | {"seed": 2, "width": 64}

    import_dataset("photos", samples.write_unc(tmp_path / "photos", 4, SPLITS))
    asked = {"dataset": Dataset.objects.get(name="photos").pk, "name": "eye"}
    page = researcher.post(f"/models/{ear.pk}/fine-tune/", asked, follow=True).text
    assert "Listener, SigLIP" in page
    assert TrainedModel.objects.get(name="eye").start == ear
    with pytest.raises(InputError, match="start of the model eye of photos"):
        call_command("delete", "dataset", "blocks", "--yes")
