"""Two studies side by side, by command and on the page."""

import io
import json
import shutil
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsite.errors import InputError
from evalsite.studies.models import Study
from tests.crowd import fill, opened
from tests.judgments.files import run

KEYS = {"targets": 12, "judgments": 1, "batch": 4, "questions": []}


def only(system):
    return lambda worker: worker.judge("target" if system in worker.stimulus.systems else None)


def beside(*names):
    return json.loads(run("report", names[0], "--beside", *names[1:], "--format", "json"))


@pytest.fixture
def original(export):
    """The export of a study where only alpha's targets were found. `again` is its empty replication."""
    fill(opened(**KEYS), only("alpha"))
    run("replicate", written := export(), "--name", "again")
    return written


def test_the_same_result_agrees_whatever_the_systems_are_called(original, researcher, tmp_path):
    assert beside(original, "again")["agreement"] == "cannot tell"
    fill(Study.objects.get(name="again"), only("alpha"))
    for old, new in (("alpha", "x"), ("beta", "alpha"), ("x", "<beta>")):
        run("rename", "system", "blocks-for-again", old, new)
    Study.objects.filter(name="again").update(simulated=True)
    found = beside(original, "again")
    assert (found["agreement"], found["same_study"]) == ("agree", True)
    assert found["systems"] == {"alpha": "<beta>", "beta": "alpha"}
    assert [each["estimate"] for each in found["estimates"]] == [1, 1, 0, 0]
    assert [each.split(":")[0] for each in found["warnings"]] == ["SIMULATED in again", "MIXED"]
    own = json.loads(run("report", "again", "--format", "json"))
    assert found["studies"][1]["signature"] == own["signature"]
    assert found["comparisons"][0]["gaps"][1]["low"] == own["splits"]["testA"]["comparisons"][0]["low"]

    page = researcher.get("/side-by-side/", {"first": "pilot", "second": "again"}).text
    assert ("The two studies agree" in page, "&lt;beta&gt;" in page, "<beta>" in page) == (True, True, False)
    with open(shutil.make_archive(tmp_path / "e", "zip", original), "rb") as file:  # noqa: PTH123
        sent = researcher.post("/side-by-side/", {"export": file, "second": "again", "download": "on"})
    with ZipFile(io.BytesIO(sent.content)) as archive:
        assert json.loads(archive.read("side-by-side.json")) == found
        assert {"tables/beside_gaps.tex", "figures/beside.pdf"} <= set(archive.namelist())


def test_opposite_results_disagree_and_other_rules_are_named(original):
    fill(opened(**KEYS, name="other", systems=["beta", "alpha", "human"], hit="iou", iou=0.7), only("beta"))
    found = beside("pilot", "other")
    assert (found["agreement"], found["comparisons"][0]["difference"]) == ("disagree", -2)
    assert found["differences"][0].startswith("Only other has these systems' texts")
    text = " ".join(run("report", "pilot", "--beside", "other").split())
    assert text.startswith("NOT THE SAME STUDY")
    assert "The key iou is 0.5 in pilot and 0.7 in other." in text


def test_what_cannot_be_compared_is_refused(original, researcher):
    opened(**KEYS, name="people", systems=["human"])
    for cause, words in {
        "one study": [original],
        "no system wrote the same": ["people"],
        "no study 'nothing'": ["nothing"],
        "--quorum does not go": ["again", "--quorum", 1],
    }.items():
        with pytest.raises(InputError, match=cause):
            beside("pilot", *words)
    for content, cause in (("{", "cannot be read"), ("[]", "cannot be read"), ("{}", "lacks 'format'")):
        (original / "study.json").write_text(content)
        with pytest.raises(InputError, match=cause):
            beside(original, "again")
    reply = researcher.post(
        "/side-by-side/", {"export": SimpleUploadedFile("e.zip", b"no"), "second": "again"}
    )
    assert (reply.status_code, "e.zip: cut short" in reply.text) == (400, True)
