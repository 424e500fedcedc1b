import math

import pytest

from analysis.studies.findings import findings_of
from analysis.studies.measures import Measure
from analysis.studies.ranking import Estimate, rank, rankings_of

SHARE, FAULTS = Measure("task_success", "", (0, 1)), Measure("faults", "", (1, 5), "low")
NAN = math.nan


def sentence(measure, difference, low, high, p, warnings=(), systems=("old", "new"), n=60):
    row = {"a": "old", "b": "new", "measure": measure.name, "n": n, "p_holm": p}
    row |= {"difference": difference, "low": low, "high": high}
    return findings_of({"val": {"comparisons": [row], "systems": systems}}, [measure], warnings)[0].sentence


def test_a_sentence_names_the_winner_first_with_a_positive_gap():
    assert sentence(SHARE, -0.2, -0.31, -0.09, 0.0004) == (
        "On task success in val, new did better than old by 20.0 percentage points "
        "(95% interval 9.0 to 31.0, p < 0.001; 60 targets)."
    )


def test_where_low_is_better_the_lower_system_wins_and_a_correction_is_named():
    assert sentence(FAULTS, -0.5, -0.8, -0.2, 0.01, ["INTERIM: so far"], "abc") == (
        "So far, on faults (lower is better) in val, old did better than new by 0.50 "
        "(95% interval 0.20 to 0.80, p = 0.010, Holm-corrected; 60 targets)."
    )


@pytest.mark.parametrize(
    ("numbers", "end"),
    [
        (
            (-0.05, -0.2, 0.1, 0.5),
            "new leads by 5.0 percentage points (95% interval -10.0 to 20.0, p = 0.500;",
        ),
        ((0, -0.1, 0.1, 1), "they are level (95% interval -10.0 to 10.0, p = 1.000;"),
        ((1, NAN, NAN, NAN), "old leads by 100.0 percentage points on 60 targets, but a test needs two"),
    ],
)
def test_a_study_that_cannot_tell_says_who_leads(numbers, end):
    assert "this study cannot tell whether" in (said := sentence(SHARE, *numbers))
    assert f"does better: {end}" in said


def test_rounding_does_not_make_a_clear_verdict_look_like_the_other():
    assert "(95% interval 0.004 to 20.0, p = 0.049;" in sentence(SHARE, 0.1, 0.00004, 0.2, 0.04996)


def standings(values, wins, measure=SHARE):
    estimates = {
        name: Estimate(0 if math.isnan(value) else 9, value, (0, 1)) for name, value in values.items()
    }
    rows = [
        {"a": a, "b": b, "measure": measure.name, "n": 9, "difference": values[a] - values[b], "p_holm": 0}
        for a, b in wins
    ]
    split = {"ranking": rank(estimates, rows, measure), "comparisons": rows}
    (ranking,) = rankings_of({"val": split}, measure, [])
    return [(row.place, row.system, row.ahead_of) for row in ranking.standings]


def test_a_ranking_has_the_best_first_shares_places_and_puts_the_unknown_last():
    values = {"none": NAN, "a": 3, "b": 0.1 + 0.2 + 1, "c": 1.3}
    assert standings(values, ["ba"], FAULTS) == [
        ("1", "b", "a"),
        ("1", "c", ""),
        ("3", "a", ""),
        ("\N{EN DASH}", "none", ""),
    ]


def test_many_beaten_systems_are_given_by_place_but_never_with_one_that_was_not_beaten():
    values = dict(zip("abcdefg", [0.9, 0.8, 0.7, 0.7, 0.5, 0.4, 0.4], strict=True))
    found = standings(values, [f"a{other}" for other in "cdefg"] + [f"b{other}" for other in "defg"])
    assert [row[2] for row in found[:2]] == ["places 3 to 7", "d, places 5 to 7"]
