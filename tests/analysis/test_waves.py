"""The report of an extended study: each wave's verdicts, and estimates pooled over the waves."""

import random
from dataclasses import replace
from itertools import combinations

import pytest

from analysis.erasure import PLACEHOLDER
from analysis.studies import build_report
from tests.analysis.looked import decided, extended, record_of, written

SMALL = {"targets": 20, "questions": []}


def hitting(**hits):
    """Make a study of 20 targets, in which each system's first so many are hit."""
    record = record_of(dict.fromkeys(hits, 1), **SMALL)
    rows = record.judgments
    is_hit = rows["ref_id"].astype(int) < rows["systems"].map(hits)
    return replace(record, judgments=rows.assign(iou=is_hit * 0.9))


def pairs_of(results):
    rows = results["splits"]["test"]["comparisons"]
    return {(row["a"], row["b"]): row for row in rows if row["measure"] == "accuracy"}


def figures_of(results):
    systems = results["splits"]["test"]["systems"]
    return {name: (each["n"], each["accuracy"], each["waves"]) for name, each in systems.items()}


def test_more_targets_give_a_replication_and_a_pooled_estimate_with_no_verdict():
    report = build_report(record := extended(hitting(a=18, b=4), hitting(a=16, b=6), first_target=20))
    summary = report.summary
    assert [pairs_of(wave)["a", "b"]["difference"] for wave in summary["waves"]] == pytest.approx([0.7, 0.5])
    assert all(pairs_of(wave)["a", "b"]["p_holm"] < 0.05 for wave in summary["waves"])
    (change,) = summary["waves"][1]["replication"]
    assert (change["difference"], change["agreement"]) == (pytest.approx(-0.2), "agree")
    assert figures_of(summary) == {"a": (40, 34 / 40, [1, 2]), "b": (40, 10 / 40, [1, 2])}
    pair = pairs_of(summary)["a", "b"]
    assert (pair["basis"], pair["waves"], pair["n"], pair["p"], pair["p_holm"]) == (
        "pooled",
        [1, 2],
        40,
        None,
        None,
    )
    # Vp = 40 * 0.24 / (40 * 39), the step adds 1 / 40², and t on 39 degrees of freedom is 2.0227.
    assert pair["difference"] == pytest.approx(0.6)
    assert pair["high"] - 0.6 == pytest.approx(2.0227 * (0.24 / 39 + 1 / 1600) ** 0.5, rel=0.02)
    assert [row["ahead_of"] for row in summary["splits"]["test"]["ranking"]] == [[], []]
    before, pooled = " ".join(report.to_brief_text().split()).split("Pooled figures are estimates", 1)
    assert before.count("clearly ahead of b") == 2
    assert before.index("Wave 1 is") < before.index("Wave 2 is a replication")
    assert "estimated at 60.0 percentage points in favour of a" in pooled
    assert not [words for words in ("clearly ahead", "did better") if words in pooled]
    assert "waves:2|last_wave:d2|pooled:extended-after-results" in summary["signature"]
    assert summary["warnings"][0].startswith("EXTENDED")
    assert report.tables["wave2_comparisons"].data["difference"].tolist() == pytest.approx([0.5])
    assert "After results were seen, we extended the study by 1 further wave" in written(record)


def test_a_new_system_is_compared_within_its_crowd_and_otherwise_across_waves():
    report = build_report(record := extended(hitting(a=18, b=10), hitting(a=2, c=16)))
    summary, pairs = report.summary, pairs_of(report.summary)
    assert figures_of(summary) == {"a": (20, 0.9, [1]), "b": (20, 0.5, [1]), "c": (20, 0.8, [2])}
    assert summary["left_out"]["judged_again"] == 20
    for pair, wave, gap in ((("a", "b"), 1, 0.4), (("a", "c"), 2, -0.7)):
        assert pairs[pair] == pairs_of(summary["waves"][wave - 1])[pair] | {"basis": "wave", "waves": [wave]}
        assert pairs[pair]["difference"] == pytest.approx(gap)
    across = pairs["b", "c"]
    assert (across["basis"], across["waves"], across["p_holm"]) == ("across_waves", [1, 2], None)
    assert across["low"] < across["difference"] == pytest.approx(-0.3)
    ahead = {row["system"]: row["ahead_of"] for row in summary["splits"]["test"]["ranking"]}
    assert ahead == {"c": ["a"], "a": ["b"], "b": []}
    assert report.tables["comparisons"].shown["Basis"].tolist() == [
        "wave 1",
        "wave 2",
        "across waves 1 and 2",
    ]
    assert (
        "across waves 1 and 2, whose crowds differ, the gap between c and b" in report.findings[-1].sentence
    )
    assert "Comparisons of b with c are across waves" in written(record)


def test_a_stopped_first_wave_is_unchanged_and_a_later_one_has_plain_intervals():
    shares = {"rated_share": 0.25, "repeated_share": 0.25}
    first = decided(record_of({"good": 0.9, "poor": 0.5}, looks=5, **shares))
    later = record_of({"good": 0.8, "poor": 0.6}, 1, targets=40, **shares)
    # The first wave's last part, which it never read.
    record = extended(first, later, first_target=160)
    alone, summary = build_report(first).summary, build_report(record).summary
    for key in ("splits", "signature", "counts", "left_out", "warnings"):
        assert summary["waves"][0][key] == alone[key]
    assert summary["sequential"] == alone["sequential"]
    assert summary["waves"][1]["splits"] == build_report(later).summary["splits"]
    n = 40 * len(first.study["decisions"]) + 40
    assert [row["n"] for row in summary["splits"]["test"]["comparisons"]] == [n, n / 4]
    assert summary["splits"]["test"]["alpha_n"]["n"] == 2 * n / 4
    assert "carry that overstatement" in summary["pooling"]
    assert f"It collected {len(first.judgments)} of 500" in written(record)


@pytest.mark.parametrize(("ended", "word"), [([], "INTERIM"), ([1], "INCOMPLETE")])
def test_each_wave_says_how_far_it_has_got(ended, word):
    first, later = record_of({"a": 0.9, "b": 0.5}, looks=2, **SMALL), hitting(a=9, c=9)
    record = extended(first, replace(later, judgments=later.judgments[:0]))
    report = build_report(replace(record, study=record.study | {"ended_waves": ended}))
    starts = [each.split(":")[0] for each in report.summary["warnings"]]
    assert starts == ["EXTENDED", f"{word} in wave 1", "INTERIM in wave 2"]
    assert {row["p_holm"] for row in pairs_of(report.summary).values()} == {None}
    assert "None of its stimuli is fully judged" in report.to_brief_text()
    assert ("This wave is interim" in report.to_brief_text()) == (not ended)
    assert b"c, wave 2" in report.charts["waves"].render("svg")


def test_a_sensitivity_check_and_an_erasure_reach_each_wave():
    record = extended(hitting(a=18, b=4), hitting(a=16, b=6), first_target=20)
    summary = build_report(record, iou=0.95).summary
    assert [pairs_of(each)["a", "b"]["difference"] for each in (*summary["waves"], summary)] == [0, 0, 0]
    erased = replace(
        record,
        study=record.study | {"withdrawals": {"dropped_stimuli": 1, "erased_stimuli": 1}},
        stimuli=record.stimuli.assign(text=["it"] * 79 + [PLACEHOLDER]),
        judgments=record.judgments[:-1],
    )
    summary = build_report(erased).summary
    assert [[each[:6] for each in wave["warnings"]] for wave in summary["waves"]] == [[], ["ERASED"]]
    assert (summary["counts"]["slots"], pairs_of(summary)["a", "b"]["n"]) == (79, 39)


@pytest.mark.parametrize("seed", range(3))
def test_no_target_counts_twice_whatever_is_missing(seed):
    chance, record = random.Random(seed), record_of(dict.fromkeys("abc", 0.5), seed, **SMALL)
    for number, (systems, start) in enumerate((("abd", 0), ("bd", 20), ("de", 0)), 1):
        record = extended(record, record_of(dict.fromkeys(systems, 0.5), 9 * seed + number, **SMALL), start)
    kept = record.judgments[[chance.random() < 0.8 for _ in range(len(record.judgments))]]
    summary = build_report(replace(record, judgments=kept)).summary
    # The same by plain loops. Going backwards, an earlier wave overwrites a later one.
    hits = [{name: {} for name in "abcde"} for _ in range(4)]
    for row in kept.merge(record.stimuli[["stimulus", "wave"]]).itertuples():
        hits[4 - row.wave][row.systems][row.ref_id] = int(row.iou > 0.5)
    own = {name: {t: hit for wave in hits for t, hit in wave[name].items()} for name in "abcde"}
    for name, (n, accuracy, _) in figures_of(summary).items():
        assert (n, accuracy) == (len(own[name]), pytest.approx(sum(own[name].values()) / n))
    for a, b in combinations("abcde", 2):
        shared = [wave for wave in hits if wave[a] and wave[b]]
        gaps = {t: w[a][t] - w[b][t] for w in shared or [own] for t in w[a].keys() & w[b].keys()}
        row = pairs_of(summary)[a, b]
        assert (row["n"], row["difference"]) == (len(gaps), pytest.approx(sum(gaps.values()) / len(gaps)))
        assert (row["basis"] == "across_waves") == (not shared)
