import pytest

from analysis.studies.findings import findings_of
from analysis.studies.measures import Measure

SHARE, FAULTS = Measure("task_success", "", (0, 1)), Measure("faults", "", (1, 5), "low")
UNKNOWN = "this study cannot tell"


def finding(measure, difference, low, high, p, warnings=()):
    row = {"a": "old", "b": "new", "measure": measure.name, "n": 60, "p_holm": p}
    row |= {"difference": difference, "low": low, "high": high}
    summary = {"task": "locate", "warnings": warnings, "splits": {"val": {"comparisons": [row]}}}
    return findings_of(summary, [measure])[0]


def test_a_sentence_gives_the_difference_its_interval_and_the_corrected_p():
    assert finding(SHARE, -0.2, -0.31, -0.09, 0.0004).sentence == (
        "On task success in val, new did better than old (old minus new: -20.0 percentage points, "
        "95% interval -31.0 to -9.0, corrected p < 0.001, 60 targets)."
    )


def test_where_low_is_better_the_lower_system_wins():
    found = finding(FAULTS, -0.5, -0.8, -0.2, 0.01, ["INTERIM: so far"])
    assert found.sentence.startswith("So far, on faults (lower is better) in val, old did better than new")


@pytest.mark.parametrize(
    "numbers",
    [
        (0.05, -0.1, 0.2, 0.5),
        (0.1, 0.01, 0.2, 0.06),  # only the correction stands in the way
        (0.1, -0.01, 0.2, 0.01),  # the dagger
        (1, None, None, 0.01),  # the sign test
        (0, None, None, None),
    ],
)
def test_a_study_cannot_tell_unless_test_and_interval_agree(numbers):
    found = finding(SHARE, *numbers)
    assert found.better is None
    assert UNKNOWN in found.sentence
