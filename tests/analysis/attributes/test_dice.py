import numpy as np
import pytest
from scipy import stats

from analysis.attributes import Tagger, estimates
from analysis.attributes.dice import BASELINE, PEOPLE, DiceTarget, compare, mention_dice, set_dice
from benchmarks import attribute_corpora

BALL = frozenset({("type", "ball")})
RED, BLUE = (BALL | {("colour", colour)} for colour in ("red", "blue"))


def test_shared_silence_counts_only_in_the_papers_measure():
    assert set_dice({"type"}, {"type", "colour"}) == pytest.approx(2 / 3)
    assert mention_dice({"type"}, {"type", "colour"}, ["type", "colour", "size", "location"]) == 3 / 4


def test_scores_average_every_run_and_no_reference_meets_itself():
    result = compare([DiceTarget(1, "ball", [RED, BLUE])], {"voa": [[RED, RED, BALL]]})
    scores = result.scores.set_index(["system", "measure"])["estimate"]
    assert scores["voa", "names"] == pytest.approx((1 + 1 + 2 / 3) / 3)
    assert scores["voa", "values"] == pytest.approx((3 / 4 + 3 / 4 + 2 / 3) / 3)
    assert scores[BASELINE, "mention"] == 3 / 4
    assert scores[PEOPLE, "values"] == 1 / 2


def test_with_a_picture_for_each_target_the_comparison_is_students_paired_test():
    people = [RED, RED, BALL, RED, BLUE]
    result = compare([DiceTarget(at, "ball", [said]) for at, said in enumerate(people)], {"red": [[RED]] * 5})
    expected = stats.ttest_rel([1, 1, 2 / 3, 1, 1], [2 / 3, 2 / 3, 1, 2 / 3, 2 / 3])
    row = result.comparisons.set_index("measure").loc["names"]
    assert [row["p"], row["low"], row["high"]] == pytest.approx(
        [expected.pvalue, *expected.confidence_interval()]
    )


@pytest.mark.parametrize("estimate", [estimates.mean, estimates.share])
def test_repeating_each_picture_does_not_narrow_an_interval(estimate):
    values, pictures = np.arange(30) % 3 == 0, np.arange(30)
    assert estimate(values.repeat(5), pictures.repeat(5))[1:] == pytest.approx(
        estimate(values, pictures)[1:], nan_ok=True
    )


@pytest.mark.realdata
def test_the_colours_that_gre3d3s_speakers_said_are_those_of_the_inferred_targets(data):
    tagger, trials = Tagger(), attribute_corpora.gre3d3()
    fits = [t.target["colour"] in said for t in trials if (said := tagger.tag(t.text).colour)]
    assert len(trials) == 630
    assert len(fits) > 480
    # A few speakers call the yellow things orange or gold.
    assert sum(fits) / len(fits) > 0.98
