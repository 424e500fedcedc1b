import pytest

from analysis.attributes.dice import BASELINE
from analysis.attributes.record import Target
from analysis.attributes.report import analyse

TARGETS = [
    Target("1", "a", (0, 0, 20, 10), (200, 100), "dog", ["dog", "dog", "person"]),
    Target("2", "b", (100, 0, 100, 100), (200, 100), "dog", ["cat"]),
    Target("3", "c", (0, 0, 200, 100), (200, 100), "person", ["person"]),
]
PEOPLE = {
    "1": ["second small dog on the left", "dog by the woman"],
    "2": ["brown dog on the right"],
    "3": ["man behind the boy"],
}


def counts(analysis, table, *labels):
    rows = analysis.summary["tables"][table]
    return {" ".join(row[label] for label in labels): (row["count"], row["n"]) for row in rows if row["n"]}


@pytest.fixture(scope="module")
def analysis():
    return analyse("dogs", TARGETS, PEOPLE)


def test_words_are_counted_by_the_scene_that_they_were_said_in(analysis):
    assert counts(analysis, "number_by_count", "objects") == {"1": (0, 1), "2": (0, 1), "3": (1, 2)}
    assert counts(analysis, "size_by_area", "area") == {
        "up to 2%": (1, 2),
        "40-60%": (0, 1),
        "over 80%": (0, 1),
    }
    assert counts(analysis, "words", "attribute", "word")["location left"] == (1, 2)
    assert list(counts(analysis, "by_person", "targets").values()) == [(1, 3), (1, 2), (1, 1)]


def test_a_location_word_is_placed_at_its_targets_centre(analysis):
    places = {row["word"]: (row["x"], row["y"]) for row in analysis.summary["tables"]["positions"]}
    assert (places["left"], places["right"]) == ((0.05, 0.05), (0.75, 0.5))


def test_a_pair_stands_beside_what_independence_would_give(analysis):
    [row] = [row for row in analysis.summary["tables"]["together"] if row["pair"] == "colour + location"]
    assert (row["estimate"], row["chance"]) == (1 / 4, 1 / 4 * 2 / 4)


def test_people_and_systems_are_counted_on_the_same_targets():
    summary = analyse("dogs", TARGETS, PEOPLE, {"mute": {"1": [""], "9": ["dog"]}}).summary
    assert (summary["expressions"], summary["left_out"]) == ({"human": 2, "mute": 1}, 2)


def test_without_categories_what_needs_them_is_left_out_with_a_warning():
    analysis = analyse("regions", [Target(*target[:4]) for target in TARGETS], PEOPLE)
    assert not {"number_by_count", "by_person"} & {*analysis.tables, *analysis.charts}
    assert "no categories" in analysis.summary["warnings"][0]
    scores = {(row["system"], row["measure"]): row["estimate"] for row in analysis.summary["tables"]["dice"]}
    assert scores[BASELINE, "values"] is None
