"""Breaking results down: the groups, the numbers in them, and the correction over all of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from analysis.length import length_of
from analysis.studies import build_report
from analysis.studies.subgroups import break_down
from analysis.studies.subgroups.groups import ColumnError, groups_of
from tests.analysis.looked import decided, extended, record_of

RATES = {"a": 0.9, "b": 0.5, "c": 0.5}


def with_column(record, value_of, name="kind"):
    values = [str(value_of(int(key))) for key in record.stimuli["ref_id"]]
    stimuli = record.stimuli.assign(**{f"column_{name}": values}, target_width=10, target_height=10)
    return replace(record, stimuli=stimuli)


def test_groups_have_their_own_means_and_one_correction_covers_all_their_pairs():
    record = with_column(record_of(RATES, questions=[]), lambda n: "rare" if n < 9 else ["x", "y", ""][n % 3])
    found = break_down(record, "Kind").summary
    assert found["groups"] == ["rare", "x", "y", "(empty)"]
    rows = record.judgments.merge(record.stimuli[["stimulus", "column_kind"]].replace("", "(empty)"))
    hits = rows["iou"].gt(0.5).groupby([rows["column_kind"], rows["systems"]])
    for row in found["estimates"]:
        own = hits.get_group((row["group"], row["system"]))
        assert (row["n"], row["value"]) == (len(own), pytest.approx(own.mean()))
    tested = [row for row in found["comparisons"] if row["group"] != "rare"]
    assert [row["p"] for row in found["comparisons"][:3]] == [None] * 3
    assert [row["p_holm"] for row in tested] == pytest.approx(
        multipletests([row["p"] for row in tested], method="holm")[1]
    )
    for row in tested:
        means = hits.mean()[row["group"]]
        assert row["difference"] == pytest.approx(means[row["a"]] - means[row["b"]])
        assert (row["ahead"] is not None) == (row["p_holm"] < 0.05) == (row["low"] > 0 or row["high"] < 0)
    assert {row["ahead"] for row in tested} == {"a", None}


@pytest.mark.parametrize(
    "keys", [{"judgments": 3, "quorum": 2}, {"looks": 4}, {"measure": "clear", "rated_share": 0.25}]
)
def test_a_single_group_repeats_the_studys_own_verdicts(keys):
    record = with_column(record_of(RATES, **keys), lambda _: "all")
    record = decided(record) if "looks" in keys else record
    whole, found = build_report(record).summary, break_down(record, "kind").summary
    own = [row for row in whole["splits"]["test"]["comparisons"] if row["measure"] == whole["measure"]]
    for key in ("n", "difference", "low", "high", "p_holm"):
        assert [row[key] for row in found["comparisons"]] == pytest.approx([row[key] for row in own])
    assert found["signature"].startswith(f"{whole['signature']}|by:kind|")


def test_there_is_no_verdict_before_the_first_look_or_on_pooled_waves():
    waiting = break_down(with_column(record_of(RATES, looks=4), lambda n: n % 2), "kind").summary
    assert {row["p_holm"] for row in waiting["comparisons"]} == {None}
    first, second = (record_of({"a": 0.95, "b": 0.2}, seed, targets=60, questions=[]) for seed in (1, 2))
    alone = break_down(with_column(first, lambda n: n), "kind").summary
    report = break_down(with_column(extended(first, second, 60), lambda n: n), "kind")
    rows = report.summary["comparisons"]
    assert [row | {"wave": None} for row in rows if row["wave"] == 1] == alone["comparisons"]
    assert [(row["n"], row["p_holm"]) for row in rows if not row["wave"]] == [(15, None)] * 3 + [(75, None)]
    assert "test, pooled" in report.to_text()


def test_many_numbers_are_cut_at_their_quartiles_and_many_texts_are_refused():
    def grouped(values):
        column = pd.Series(list(map(str, values))).rename(index=str)
        return groups_of("it", column, column.index)

    groups = grouped([*range(1, 21), "NA"])
    assert groups.names == ["up to 5", "over 5, up to 10", "over 10, up to 15", "over 15", "NA"]
    assert [*pd.Series(groups.of_target).value_counts()] == [5, 5, 5, 5, 1]
    assert grouped([10, 9, "1.10", "1.1"]).names == ["1.1", "1.10", "9", "10"]
    assert grouped([*range(11), *[99] * 100]).names == ["up to 10", "over 10"]
    with pytest.raises(ColumnError, match="101 different values"):
        grouped(f"v{n}" for n in np.arange(101))


def test_a_column_with_one_of_our_names_keeps_its_prefix():
    record = with_column(record_of(RATES, targets=12), lambda _: "mine", "category")
    assert [break_down(record, name).summary["groups"] for name in ("category", "column_category")] == [
        ["cube"],
        ["mine"],
    ]
    with pytest.raises(ColumnError, match="Choose from: column_category, category, distractors, target_size"):
        break_down(record, "colour")


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("", 0),
        ("man's  hat - left", 3),
        ("الرجل على اليسار", 3),
        ("左边的猫。", 4),
        ("赤いT-shirt", 3),
        ("แมวสีดำ", 6),
    ],
)
def test_length_counts_words_or_else_characters(text, length):
    assert length_of(text) == length
