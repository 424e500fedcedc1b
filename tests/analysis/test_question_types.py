"""Categories, free text, marked words and scales with no better end, from stored answers to a write-up."""

import json
import random
import re
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
from nltk.metrics.agreement import AnnotationTask

from analysis import formats, tasks
from analysis.boxes import Scenes
from analysis.power.pace import seconds_for
from analysis.scores.registry import METRICS
from analysis.studies import build_report, read_folder
from analysis.studies.folder import write_folder
from analysis.studies.record import Record
from analysis.words import pieces, words_in
from tests.analysis.looked import written
from tests.analysis.test_toy_task import DESIGN

OPTIONS = ["=1+1", "50% & | more", "007"]
QUESTIONS = [
    {"name": "kind", "type": "choice", "text": "Which?", "options": OPTIONS},
    {"name": "faults", "type": "choices", "text": "Any?", "options": OPTIONS, "none": ""},
    {"name": "remark", "type": "text", "text": "Well?", "required": False, "max_length": 50},
    {"name": "needless", "type": "words", "text": "Needless?", "better": "low", "none": ""},
    {"name": "size", "text": "How long?", "scale": ["Short", "Right", "Long"], "better": "neither"},
]
REMARKS = ["", '=HYPERLINK("x")', "007", "NA", "'so'", 'two\nlines, "quoted"', "太长了"]
TARGETS, JUDGMENTS = 12, 3


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    monkeypatch.setitem(tasks.TASKS, "fits", "tests.toys.fits")


def answered(seed=1):
    """Give a row for each judgment. The system "terse" says nothing of its first two targets."""
    draw, rows = random.Random(seed), []
    for number, (system, target) in enumerate((s, t) for s in ("terse", "wordy") for t in range(TARGETS)):
        words = 6 if system == "wordy" else 2 * (target > 1)
        for turn in range(JUDGMENTS):
            marked = [place for place in range(words) if draw.random() < (0.8 if place > 1 else 0.1)]
            ratings = {
                "kind": draw.choice([target % 3 + 1, draw.randint(1, 3)]),
                "faults": [n for n in (1, 2, 3) if draw.random() < (0.8 if (target + n) % 4 == 0 else 0.2)],
                "remark": draw.choice(REMARKS),
                "needless": {"marked": marked, "words": words},
                "size": draw.randint(1, 2) + (system == "wordy"),
            }
            rows.append(
                {"stimulus": number + 1, "system": system, "ref_id": str(target), "text": "so " * words}
                | {"worker": f"w{(number + 4 * turn) % 13}", "rated": target % 2 == 0, "ratings": ratings}
            )
    return pd.DataFrame(rows)


def record_of(rows, **keys):
    design = DESIGN | {"systems": ["terse", "wordy"], "judgments": JUDGMENTS, "questions": QUESTIONS} | keys
    rated = rows["rated"] | ("rated_share" not in keys)
    steps = {
        "fits": pd.Series(['{"fits": true}'] * len(rows)),
        "rate": rows["ratings"].map(lambda each: json.dumps({"ratings": each})).where(rated),
    }
    columns = tasks.results_of(design).columns(Scenes([]), rows["stimulus"].to_numpy() - 1, steps)
    stimuli = rows[["stimulus", "system", "ref_id", "text", *["rated"] * ("rated_share" in keys)]]
    stimuli = stimuli.assign(split="test", image_id=rows["ref_id"], **dict.fromkeys(METRICS, np.nan))
    facts = {"design": design, "digest": "abc", "state": "closed", "simulated": False, "uncounted": {}}
    judgments = rows[["stimulus", "worker"]].assign(**columns, seconds_to_answer=2.5)
    return Record(facts | {"notes": [], "score_notes": []}, stimuli.drop_duplicates(), judgments)


def nltk_alpha(rows, labels):
    """`labels` gives a judgment's label for each unit that it has."""
    triples = [
        (row.worker, (row.stimulus, unit), label)
        for row in rows.itertuples()
        for unit, label in enumerate(labels(row.ratings))
    ]
    return pytest.approx(AnnotationTask(triples).alpha())


@pytest.mark.parametrize("seed", range(3))
def test_nominal_alpha_is_that_of_nltk(seed):
    rows = answered(seed)
    split = build_report(record_of(rows)).summary["splits"]["test"]
    for found, theirs in ((split, rows), (split["systems"]["terse"], rows[rows["system"] == "terse"])):
        alpha = found["alpha"]
        assert alpha["kind"] == nltk_alpha(theirs, lambda given: [given["kind"]])
        assert alpha["faults"] == nltk_alpha(theirs, lambda given: [tuple(given["faults"])])
        assert alpha["faults.2"] == nltk_alpha(theirs, lambda given: [2 in given["faults"]])
        assert alpha["needless"] == nltk_alpha(
            theirs,
            lambda given: [n in given["needless"]["marked"] for n in range(given["needless"]["words"])],
        )


@pytest.mark.parametrize("keys", [{}, {"rated_share": 0.5}])
def test_categories_have_shares_and_are_never_averaged_or_compared(keys):
    rows = answered()
    split = build_report(record_of(rows, **keys)).summary["splits"]["test"]
    given = rows[rows["system"].eq("wordy") & (rows["rated"] | (not keys))]["ratings"].tolist()
    found = split["systems"]["wordy"]["ratings"]
    for n, label in enumerate(OPTIONS, start=1):
        assert found["kind"]["shares"][label] == np.mean([each["kind"] == n for each in given])
        assert found["faults"]["shares"][label] == np.mean([n in each["faults"] for each in given])
        low, high = found["faults"]["intervals"][label]
        assert 0 <= low < found["faults"]["shares"][label] < high <= 1
    assert found["faults"]["counts"]["None of these"] == sum(not each["faults"] for each in given)
    assert found["remark"] == {"n": len(given), "written": sum(bool(each["remark"]) for each in given)}
    assert "mean" not in found["kind"] | found["faults"]
    assert {each["measure"] for each in split["comparisons"]} == {"fits", "needless", "size"}


def test_marked_words_give_a_mean_share_that_leaves_out_empty_texts():
    rows = answered()
    marks = pd.DataFrame([each["needless"] for each in rows["ratings"]])
    shares = (marks["marked"].map(len) / marks["words"]).groupby([rows["ref_id"], rows["system"]]).mean()
    shares = shares.unstack()
    report = build_report(record_of(rows, measure="needless"))
    split = report.summary["splits"]["test"]
    assert [(each["system"], each["n"], each["value"]) for each in split["ranking"]] == [
        ("terse", 10, pytest.approx(shares["terse"].mean())),
        ("wordy", 12, pytest.approx(shares["wordy"].mean())),
    ]
    compared = {each["measure"]: each for each in split["comparisons"]}
    assert (compared["needless"]["n"], compared["size"]["n"]) == (10, 12)
    assert compared["needless"]["difference"] == pytest.approx((shares["terse"] - shares["wordy"]).mean())
    assert "terse did better than wordy" in report.findings[0].sentence


def test_marked_words_with_no_better_end_are_not_compared():
    report = build_report(record_of(answered(), questions=[QUESTIONS[3] | {"better": "neither"}]))
    assert [each.name for each in report.measures] == ["fits"]
    assert report.tables["marked_words"].data["n"].tolist() == [30, 36]


def test_on_a_scale_with_no_better_end_a_system_is_only_higher():
    record = record_of(answered(), questions=QUESTIONS[4:], measure="size")
    report = build_report(record)
    assert "wordy was higher than terse by" in report.findings[0].sentence
    said = [report.to_brief_text(), report.tables["ranking"].to_text(), report.findings[0].sentence]
    said += [report.charts["ratings"].render("svg").decode(), record.task.questions[0].meaning[1]]
    assert not re.findall("better|worse|ahead|leads", " ".join(said), re.IGNORECASE)


@pytest.mark.parametrize("keys", [{}, {"rated_share": 0.5}])
def test_an_export_keeps_text_as_text_and_gives_the_same_report(keys, tmp_path, data_only):
    record = record_of(answered(), **keys)
    write_folder(record, record.judgments[:0], tmp_path)
    assert pd.read_csv(tmp_path / "dictionary.csv")["meaning"].notna().all()
    assert "'=HYPERLINK" in (tmp_path / "judgments.csv").read_text()
    again = read_folder(tmp_path)
    assert again.judgments["rating_remark"].tolist() == record.judgments["rating_remark"].fillna("").tolist()
    assert build_report(again).summary == json.loads((tmp_path / "report.json").read_text())
    assert "HYPERLINK" not in (tmp_path / "report.json").read_text() + written(record)


def test_options_stay_text_in_spreadsheets_and_latex():
    table = build_report(record_of(answered())).tables["choice"]
    cells = [
        cell
        for sheet in openpyxl.load_workbook(BytesIO(formats.render(table, "xlsx")))
        for row in sheet
        for cell in row
    ]
    assert {cell.data_type for cell in cells if cell.value in OPTIONS} == {"s"}
    assert rb"50\% \&" in formats.render(table, "tex")


def test_each_question_adds_its_own_pace():
    asked = [{"name": "remark", "seconds": 20}, {"name": "size"}]
    assert seconds_for(DESIGN | {"questions": asked, "rated_share": 0.5}) == 6 + (20 + 3) / 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (' "The left-most" dog, - isn\'t  it?\n', ["The", "left-most", "dog", "isn't", "it"]),
        ("左边的T恤\uff0c2号。", ["左", "边", "的", "T", "恤", "2", "号"]),
        ("الكوب الأزرق، BMW على اليمين", ["الكوب", "الأزرق", "BMW", "على", "اليمين"]),
        ("น้ำสี\u200bแดง", ["น้ำ", "สี", "แ", "ด", "ง"]),
        ("नीली कुर्सी।", ["नीली", "कुर्सी"]),
        ("a ☕️", ["a", "☕️"]),
        (" ... ", []),
        ("", []),
    ],
)
def test_words_are_cut_at_spaces_or_by_character(text, words):
    assert words_in(text) == words


def test_the_pieces_of_any_text_give_it_back():
    draw = random.Random(1)
    for _ in range(500):
        text = "".join(
            draw.choices("ab 1.-\n\u200f\u0301左\uff0cก\u0e49\u17d2\u1780ب😀", k=draw.randrange(12))
        )
        cut = pieces(text)
        assert ("".join(cut), len(cut) % 2) == (text, 1)
        assert all(word.split() == [word] for word in cut[1::2])
