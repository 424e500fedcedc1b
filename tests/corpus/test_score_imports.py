"""Outside scores and predicted boxes, from their files to the table of scores."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from evalsite.corpus.models import Dataset, ExpressionScore, Target
from evalsite.errors import InputError
from tests import crowd
from tests.console.test_data_uploads import folder, press, run_last, send  # noqa: F401

pytestmark = pytest.mark.usefixtures("blocks")


@pytest.fixture
def load(tmp_path):
    def load(content, *flags, system="alpha"):
        (path := tmp_path / "scores.csv").write_text(content)
        return call_command("import_scores", "blocks", system, path, *flags, stdout=io.StringIO())

    return load


def scored(*systems):
    flags = ["--split", "testA", "--no-meteor", "--format", "json"]
    return json.loads(call_command("score", "blocks", *systems, *flags, stdout=io.StringIO()))


@pytest.mark.parametrize(
    "content",
    [
        "ref_id,clip\n2,-1.5\n3,4.5\n5,\n",
        "Ref ID;sent;clip\n3;that blue thing;4,5\n2;that  red thing;-1,5\n",
        '[{"ref_id": 2, "clip": -1.5}, {"ref_id": 3, "clip": 4.5}, {"ref_id": 5, "clip": null}]',
    ],
)
def test_missing_rows_are_said_and_not_counted(load, content):
    assert "2 of 24 expressions" in load(content)
    found = scored("alpha", "beta")
    assert [(e["clip"], e["clip_n"], e["clip_missing"]) for e in found["systems"].values()] == [
        (1.5, 2, 22),
        (None, 0, 24),
    ]
    assert "clip" not in scored("beta")["systems"]["beta"]


def test_systems_are_compared_on_the_targets_that_both_have(load):
    load("ref_id,clip\n2,1\n4,5\n6,9\n8,100\n")
    load("ref_id,clip\n2,0\n4,3\n6,3\n", system="beta")
    [row] = [each for each in scored("alpha", "beta")["comparisons"] if each["metric"] == "clip"]
    assert (row["n"], row["difference"]) == (3, 3)


def test_a_box_hits_from_half_overlap(load):
    rows = []
    for ref, share in (("2", 1), ("4", 0.5), ("6", 0.45)):
        x, y, width, height = Target.objects.get(source_id=ref).object.box
        rows.append(f"{ref},{x},{y},{x + share * width},{y + height}")
    content = "\n".join(["ref_id,xmin,ymin,xmax,ymax", *rows, "8,,,,"])
    load(content, "--empty", "miss")
    load(content, "--empty", "skip", "--name", "lenient")
    found = scored("alpha")["systems"]["alpha"]
    assert (found["box_accuracy"], found["lenient"]) == (0.5, pytest.approx(2 / 3))


def test_a_changed_text_loses_its_score_and_other_values_need_replace(load, tmp_path):
    load("ref_id,clip\n2,1\n3,3\n")
    with pytest.raises(InputError, match="--replace"):
        load("ref_id,clip\n2,7\n")
    load("ref_id,clip\n2,7\n4,9\n", "--replace")
    call_command("rename", "system", "blocks", "alpha", "gamma")
    assert scored("gamma")["systems"]["gamma"]["clip"] == 8
    crowd.add_system(tmp_path, "gamma", [(2, "that red thing"), (4, "other words")], replace=True)
    assert scored("gamma")["systems"]["gamma"]["clip"] == 7
    call_command("delete", "system", "blocks", "gamma", "--yes")
    assert not ExpressionScore.objects.exists()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("ref_id,a,b\n2,1,2\n", "--score-column"),
        ("ref_id,bbox,score\n2,1 1 9 9,0.9\n", "has boxes, and numbers"),
        ("ref_id,bbox\n2,1 1 9 9\n", "--boxes"),
        ("ref_id,x,y,w,h\n2,0.1,0.1,0.5,0.5\n", "xywh-normalised"),
        ("ref_id,x,y,w,h\n2,,,,\n", "--empty"),
        ("ref_id,clip\n2,1\n2,3\n", "number 2, and its expressions 1"),
        ("ref_id,sent,clip\n2,something red,1\n", "whose file it is"),
        ("ref_id,clip\n2,1\n4,high\n", "row 3: clip should be a number"),
        ("ref_id,cider\n2,1\n", "--name"),
    ],
)
def test_a_doubtful_file_stores_nothing(load, content, said):
    with pytest.raises(InputError, match=said):
        load(content)
    assert not ExpressionScore.objects.exists()


def test_an_upload_is_previewed_and_then_shown_on_the_scores_page(researcher, folder):  # noqa: F811
    key = Dataset.objects.get().pk
    page = f"/datasets/{key}/scores/?system=alpha&split=testA"
    assert "clip" not in researcher.get(page).context["report"].summary["signature"]
    file = SimpleUploadedFile("s.csv", b"ref_id,clip\n2,0.25\n")
    address = send(researcher, f"/datasets/upload/{key}/scores/", system="alpha", name="", file=file).url
    preview = run_last()
    assert "that red thing" in researcher.get(address).text
    assert not ExpressionScore.objects.exists()
    press(researcher, preview, "store")
    assert "Stored 'clip' for 1 " in run_last().outcome
    assert "clip (imported, automatic)" in researcher.get(page).text
