"""Opening an export as a study."""

import json
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from analysis.studies import read_folder
from evalsite.corpus.models import Dataset, Picture
from evalsite.errors import InputError
from evalsite.studies.models import Stimulus, Study
from evalsite.studies.simulation.persona import words_of_references
from tests.console.test_data_uploads import confirmed, folder, question, send  # noqa: F401
from tests.crowd import add_sets, fill, opened
from tests.judgments.files import run

LOOKS = {"targets": 8, "looks": 2, "judgments": 1, "rated_share": 0.5, "repeated_share": 0.25}
CHECKS = {"practice": 1, "checks": 1}
UPLOAD = "/datasets/upload/replication/"


def frozen(study):
    """All that workers meet and that results rest on, in the order in which it was stored."""
    columns = ("source__source_id", "picture__source_id", "split", "width", "height", "category", "box")
    columns += ("others", "part", "rated", "file")
    stimuli = Stimulus.objects.filter(target__study=study).order_by("id")
    return (
        list(
            stimuli.values_list(*(f"target__{each}" for each in columns), "texts", "systems", "role", "truth")
        ),
        list(study.slots.order_by("id").values_list("stimulus__target__source__source_id", "number")),
        {key: value for key, value in study.design.items() if key not in ("name", "dataset")},
        Study.objects.get(pk=study.pk).boundaries,
        [words_of_references(target.picture_id) for target in study.targets.order_by("id")],
    )


def replicate(export, *more):
    return run("replicate", export, "--name", "again", *more)


def forget_pictures():
    Picture.objects.update(file="")


def edit(export, change):
    document = json.loads((path := export / "replication.json").read_bytes())
    change(document)
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("keys", [LOOKS | CHECKS, {"task": "rate-set", "systems": ["sets"], "set_size": 2}])
def test_it_freezes_what_the_original_did_without_a_draw(export, tmp_path, monkeypatch, keys):
    add_sets(tmp_path, "sets", ["one {}", "a {} <b>"])
    original = opened(**keys)
    Study.objects.update(simulated=True)
    written = export()
    forget_pictures()
    monkeypatch.setattr("evalsite.studies.portions.lot", lambda *_: b"")
    monkeypatch.setattr("evalsite.studies.candidates.lot", None)
    said = replicate(written, "--images", tmp_path)
    again = Study.objects.get(name="again")
    assert frozen(again) == frozen(original)
    assert (again.state, again.simulated, said.splitlines()[-1]) == ("open", False, again.join_link)
    assert again.notes[0].startswith(f"This replicates the study pilot (design {original.digest[:12]})")
    assert "made by a program" in again.notes[1]


def test_thresholds_are_the_files_and_not_this_versions(export):
    opened(**LOOKS)
    edit(written := export(), lambda file: file["boundaries"].update(difference=[0.001, 0.049]))
    replicate(written)
    assert Study.objects.get(name="again").boundaries["difference"] == [0.001, 0.049]


def test_scores_are_carried_over_and_the_write_up_names_the_original(export, researcher):
    opened(systems=["alpha", "human"])
    replicate(written := export())
    first, second = (read_folder(each).stimuli.drop(columns="study") for each in (written, export("again")))
    assert first["cider"].sum() > 0
    assert first.equals(second)
    assert "replicates the study pilot" in run("write_up", "again")
    assert "replicates the study pilot" in researcher.get("/studies/again/report/").text
    single = researcher.get("/studies/pilot/export/replication.json").json()
    assert single == json.loads((written / "replication.json").read_bytes())


def test_erased_texts_workers_and_later_waves_are_left_out(export):
    fill(study := opened(judgments=1))
    run("study", "extend", "pilot", "--targets", 2)
    Stimulus.objects.filter(pk=Stimulus.objects.earliest("id").pk).update(erased=True, texts=["[erased]"])
    text = (export() / "replication.json").read_text()
    assert not any(each in text for each in ("[erased]", "w0001", study.key))
    said = replicate(export())
    assert Stimulus.objects.filter(target__study__name="again").count() == 4 * 2 - 1
    assert ("had a text erased: 1" in said, "later waves are not part of it: 1" in said) == (True, True)


def test_pictures_are_checked_before_anything_is_made(export, tmp_path):
    study, written = opened(), export()
    gone, small, recoded, _ = (next(tmp_path.rglob(t.picture.file_name)) for t in study.targets.all())
    kept = {path: path.read_bytes() for path in (gone, small)}
    forget_pictures()
    gone.unlink()
    Image.new("RGB", (7, 5)).save(small)
    Image.open(recoded).save(recoded, quality=31)
    with pytest.raises(
        InputError, match=rf"2 cannot be used: .*{small.name} is 7x5.*{gone.name} was not found"
    ):
        replicate(written, "--images", tmp_path)
    assert (Study.objects.count(), Dataset.objects.count()) == (1, 1)
    for path, content in kept.items():
        path.write_bytes(content)
    assert f"re-encoding: 1 ({recoded.name})" in replicate(written, "--images", tmp_path)


def test_consent_is_ones_own_or_is_warned_of(export, tmp_path):
    opened(consent="The First Lab asks you.")
    archive = shutil.make_archive(tmp_path / "sent", "zip", export())
    assert "first lab's own consent" in run("replicate", archive, "--name", "theirs")
    (own := tmp_path / "consent.txt").write_bytes("\ufeffWe ask.\r\n\r\nDo you agree?".encode())
    assert "consent text differs" in replicate(archive, "--consent", own)
    assert Study.objects.get(name="again").design["consent"] == "We ask.\n\nDo you agree?"


def test_a_failure_leaves_no_rows(export, monkeypatch):
    opened()
    with pytest.raises(InputError, match=r"'pilot' is taken here. Give another as --name"):
        run("replicate", written := export())
    monkeypatch.setattr("evalsite.studies.lifecycle.freeze", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        replicate(written)
    assert (Study.objects.count(), Dataset.objects.count()) == (1, 1)


DAMAGE = {
    "later Refstudy": lambda f: f.update(format=2),
    "targets: this key is required": lambda f: f.pop("targets"),
    "there is no such key": lambda f: f["design"].update(surprise=1),
    "NUL": lambda f: f["origins"].update(alpha={"a": ["\0"]}),
    "texts #1": lambda f: f["targets"][0]["stimuli"][0].update(texts=["\ud800"]),
    "finite": lambda f: f["pictures"][0]["objects"][0].update(box=[0, 0, 1, float("nan")]),
    "sha256": lambda f: f["pictures"][0].update(sha256="../secret"),
    "none of the pictures": lambda f: f["targets"][0].update(object="nothing"),
    "is there 2 times": lambda f: f["targets"].append(f["targets"][0]),
    "picture of a check": lambda f: f["known"][0].update(object=f["targets"][0]["object"]),
    "one stimulus for each": lambda f: f["targets"][0]["stimuli"].pop(),
    "a stimulus of 2 texts": lambda f: f["known"][0].update(texts=["a", "b"]),
    "a part that": lambda f: f["targets"][0].update(part=3),
    "each of the 2 looks": lambda f: f.update(boundaries=None),
}


def test_a_damaged_or_older_export_is_refused_with_its_cause(export):
    opened(**LOOKS | CHECKS)
    whole = (path := export() / "replication.json").read_bytes()
    for cause, change in DAMAGE.items():
        path.write_bytes(whole)
        edit(path.parent, change)
        with pytest.raises(InputError, match=f"replication.json.*{cause}"):
            replicate(path.parent)
    path.unlink()
    with pytest.raises(InputError, match="export the study again"):
        replicate(path.parent)
    assert Study.objects.count() == 1


def test_the_console_opens_its_own_zip(blocks, data_only, researcher, folder, tmp_path):  # noqa: F811
    original = opened()
    archive = researcher.get("/studies/pilot/export.zip").content
    forget_pictures()
    send(researcher, UPLOAD, data_files=SimpleUploadedFile("e.zip", archive))
    field, words = question(researcher)
    assert (field, "4 cannot be used" in words) == ("pictures_folder", True)
    send(researcher, UPLOAD, data_files=SimpleUploadedFile("e.zip", archive), pictures_folder=tmp_path)
    job = confirmed(researcher)
    assert (job.state, job.arguments["next"]) == ("done", "/studies/mine/")
    assert frozen(Study.objects.get(name="mine")) == frozen(original)
