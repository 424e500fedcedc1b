import json

import numpy as np
import pytest
from django.core.management import call_command
from scipy import stats

from analysis.stats.intervals import median_interval
from evalsite.errors import InputError
from evalsite.reports.kinds import reporter_of
from tests.crowd import import_blocks
from tests.reports.games import heard, player, said, staged

pytestmark = pytest.mark.django_db

OUTCOMES = {"s": "success", "m": "miss", "t": "timeout", "a": "abandoned", "r": "reported", "-": ""}
# A letter for each round, by target. The fifth target does not count.
PLAYED = {
    "good": ["ss", "sas", "sm", "ssm", "ss", "ss"],
    "poor": ["sm", "mt", "mm", "ss", "s-", "sr"],
}


@pytest.fixture(autouse=True)
def _blocks(tmp_path):
    import_blocks(tmp_path, 3, ("testA",))


@pytest.fixture
def tested():
    game = staged(systems=list(PLAYED), judgments=2)
    for side, (system, targets) in enumerate(PLAYED.items()):
        for target, letters in enumerate(targets):
            phrase = said(game, target, "block", system)
            for turn, letter in enumerate(letters):
                heard(phrase, 1 + 3 * side + turn, OUTCOMES[letter], seconds=(1 + target) * (1 + side))
    heard(said(game, 0, "a warm-up", kind="filler", author=None), 9, "success")
    return game


def test_systems_are_compared_on_the_targets_that_are_fully_judged_for_all(tested):
    report = json.loads(call_command("report", "play", "--format", "json"))
    good, poor = report["splits"]["testA"]["systems"].values()
    keys = ["n", "targets", "click_success", "timeouts", "seconds_to_click", "reported"]
    assert [good[key] for key in keys] == [10, 5, 9 / 10, 0, 3, 0]
    assert [poor[key] for key in keys] == [10, 5, 4 / 10, 1, 6, 1]
    success, time = report["splits"]["testA"]["comparisons"]
    assert success["p_classical"] == pytest.approx(
        stats.ttest_rel([1, 1, 0.5, 1, 1], [0.5, 0, 0, 1, 0.5]).pvalue
    )
    assert time["p_classical"] == pytest.approx(stats.ttest_rel([1, 2, 3, 4, 6], [2, 4, 6, 8, 12]).pvalue)
    assert (success["difference"], time["difference"]) == pytest.approx((0.5, -3.2))
    assert report["left_out"] == {
        **dict.fromkeys(["targets_not_fully_judged", "surplus", "abandoned"], 1),
        "judgments_of_those": 3,
    }
    assert report["warnings"][0].startswith("INTERIM")


def test_the_signature_changes_with_the_rounds(tested):
    before = reporter_of(tested).current_report().summary["signature"]
    tested.rounds.filter(outcome="").update(outcome="miss")
    after = reporter_of(tested).current_report()
    assert after.summary["signature"] != before
    assert after.summary["splits"]["testA"]["n"] == 6
    assert {table.signature for table in after.tables.values()} == {after.summary["signature"]}


def test_the_collection_counts_each_expression_and_round_once():
    game = staged(expressions=2)
    author = player(game, 99)
    for target, withheld in ((0, False), (0, False), (1, False), (1, True)):
        heard(said(game, target, "red", verified=True, withheld=withheld), 1, "success", speaker=author)
    heard(said(game, 2, "later", open=True), None, "queued", speaker=author)
    heard(said(game, 3, "being heard"), 2, "")
    heard(said(game, 4, "no good"), 1, "miss")
    found = reporter_of(game).current_report().summary["collection"]
    keys = ["verified", "waiting", "failed", "withheld", "targets_described", "targets_complete", "players"]
    assert [found[key] for key in keys] == [3, 2, 1, 1, 2, 1, 3]
    rounds = {(mode, end): n for mode, ends in found["rounds"].items() for end, n in ends.items() if n}
    assert rounds == {
        ("live", "success"): 4,
        ("speak", "queued"): 1,
        ("verify", "running"): 1,
        ("verify", "miss"): 1,
    }


def test_a_game_that_nobody_has_played_reports_no_numbers_and_takes_no_studys_rules():
    game = staged(systems=["a", "b"])
    for system in "ab":
        said(game, 0, "block", system)
    report = reporter_of(game).current_report()
    assert report.summary["splits"]["testA"]["systems"]["a"]["click_success"] is None
    assert "not fully judged for every system (1)" in report.to_text()
    with pytest.raises(InputError, match="--quorum is for studies"):
        call_command("report", "play", "--quorum", "1")


def test_with_independent_judgments_a_medians_interval_is_that_of_the_order_statistics():
    values, each = np.random.default_rng(1).lognormal(size=400), np.arange(400)
    exact = stats.quantile_test(values).confidence_interval()
    assert median_interval(values, each, each) == pytest.approx((exact.low, exact.high), rel=0.02)
    low, high = median_interval(np.sort(values), each, each // 40)
    assert high - low > 3 * (exact.high - exact.low)
