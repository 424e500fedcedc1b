import json

import pytest

from analysis.messages import on_page
from evalsite.console.imports.forms import JudgmentsForm
from evalsite.errors import InputError
from tests.judgments.files import imported, rating, written

pytestmark = pytest.mark.django_db
FIXED = ["HITId", "WorkerId", "AssignmentStatus"]


def boxes(*lefts):
    return json.dumps([{"left": left, "top": 0, "width": 10, "height": 10, "label": "x"} for left in lefts])


def test_numbered_answers_go_with_their_inputs_and_rejected_assignments_are_counted(tmp_path):
    numbered = [f"{stem}{n}" for stem in ("Input.id", "Input.by", "Answer.q") for n in (1, 11)]
    rows = [
        ["HIT Id", "Worker Id", "Assignment Status", *numbered, "Approve", "Reject"],
        ["H1", "A", "Approved", "p", "q", "a", "b", 5, 2],
        ["H1", "B", "Rejected", "p", "q", "a", "b", 1, 1],
        ["H1", "C", "Submitted", "p", "q", "a", "b", 1, 1, "", "spam"],
        ["H2", "A", "Submitted", "q", "", "a", "", 4],
    ]
    report = imported(written(tmp_path, rows), "--item id --system by --rating q")
    assert [rating(report, system, "q")["mean"] for system in "ab"] == [4.5, 2]
    assert report["splits"]["all"]["comparisons"][0]["difference"] == 2
    assert (report["left_out"]["rejected"], report["left_out"]["blank_answers"]) == (2, 0)


def test_numbered_answers_with_no_inputs_named_are_items_of_their_own(tmp_path):
    rows = [[*FIXED, "Answer.q_1", "Answer.q_2"], ["H", "A", "Approved", "Yes", "no"]]
    report = imported(written(tmp_path, rows), "--rating Answer.q")
    assert (report["counts"]["items"], rating(report, "all", "q")["mean"]) == (2, 0.5)


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("Input.id1 Answer.q1 Answer.q12", "--item id --rating q", "which id column goes with .* 12"),
        ("Answer.q.1 Answer.q.2 Input.id", "--rating q", "radio button"),
        ("Answer.q1 Answer.q2 Answer.r", "", "It has: q, r"),
        ("Answer.boundingBoxes Input.a Input.b", "", "row 2: Answer.boundingBoxes should be a list"),
    ],
)
def test_an_unclear_batch_gets_a_message(tmp_path, header, options, message):
    with pytest.raises(InputError, match=message):
        imported(written(tmp_path, [FIXED + header.split(), ["H", "A", "Approved", 1, 2, 3]]), options)


def test_boxes_are_scored_only_against_true_boxes(tmp_path):
    rows = [
        [*FIXED, "Input.true", "Answer.annotatedResult.boundingBoxes"],
        ["H1", "A", "Approved", boxes(0, 50), boxes(50, 2)],
        ["H2", "A", "Approved", boxes(0), boxes(0, 50)],
        ["H3", "A", "Approved", boxes(0), boxes()],
    ]
    path = written(tmp_path, rows)
    assert list(imported(path, "", "plain")["splits"]["all"]["alpha"]) == ["boxes_drawn"]
    report = imported(path, "--true-boxes true")
    assert rating(report, "all", "accuracy")["mean"] == pytest.approx(1 / 3)
    assert rating(report, "all", "overlap")["mean"] == pytest.approx(((1 + 80 / 120) / 2 + 1 / 2 + 0) / 3)


@pytest.mark.parametrize(("flags", "field"), [("", "ratings"), ("--rating q", "scales")])
def test_an_error_names_a_field_that_the_upload_form_has(tmp_path, flags, field):
    with pytest.raises(InputError) as raised:
        imported(written(tmp_path, [[*FIXED, "Answer.q"], ["H1", "A", "Approved", 3]]), flags)
    assert raised.value.field == field
    assert f"“{JudgmentsForm.base_fields[field].label}”" in on_page(raised.value)
