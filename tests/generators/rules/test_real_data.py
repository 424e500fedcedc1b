import pytest

from benchmarks import attribute_corpora, bench_rules
from generators.rules.speakers import make_speaker

pytestmark = pytest.mark.realdata


def test_fitted_on_train_the_improved_speaker_beats_the_original_on_held_out_refcoco():
    splits = bench_rules.refcoco()
    speakers = {name: make_speaker(name, splits["train"][::10]) for name in ("voa-fitted", "voa")}
    dice, scores = bench_rules.held_out(speakers, (splits["testA"] + splits["testB"])[::2], runs=1)
    tests = dice.comparisons.query("a == 'voa-fitted' and b == 'voa' and measure != 'mention'")
    assert list((tests["difference"] > 0) & (tests["p_holm"] < 0.01)) == [True, True]
    [cider] = [each for each in scores["comparisons"] if each["metric"] == "cider"]
    assert cider["a"] == "voa-fitted"
    assert cider["difference"] > 0
    assert cider["p_pictures"] < 0.01


def test_on_gre3d3_the_improved_speaker_is_in_the_published_range():
    result = bench_rules.corpus_dice(attribute_corpora.gre3d3(), ["colour", "size", "location"], runs=3)
    scores = result.scores.set_index(["system", "measure"])["estimate"]
    assert 0.861 <= scores["voa-fitted", "mention"] <= 0.901
