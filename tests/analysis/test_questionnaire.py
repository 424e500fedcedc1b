"""Counts that pick nobody out."""

from collections import defaultdict
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from analysis.studies.questionnaire import label_of, merged_counts, separate_counts


def said(counts):
    return {label_of(each): each["workers"] for each in counts}


def test_rare_answers_join_the_skips_and_then_the_next_rarest_does():
    assert said(merged_counts({"a": 20, "b": 9, "c": 3}, 34)) == {"“a”": 20, "“b”": 9, "“c” or no answer": 5}
    assert said(merged_counts({"a": 20, "b": 9, "c": 1}, 30)) == {"“a”": 20, "“b” or “c” or no answer": 10}
    assert said(merged_counts({"a": 30, "b": 0}, 30)) == {"“a” or “b” or no answer": None}


def test_one_of_several_answers_is_hidden_if_few_or_nearly_all_gave_it():
    counts = separate_counts({"a": 4, "b": 5, "c": 15, "d": 16}, ("none", 0), 20)
    assert [each["workers"] for each in counts] == [None, 5, 15, None, None]


def test_none_of_them_is_hidden_if_subtracting_it_would_leave_few():
    assert said(separate_counts({"a": 9}, ("none", 16), 30)) == {"“a”": 9, "“none”": 16}
    assert said(separate_counts({"a": 10}, ("none", 16), 30)) == {"“a”": 10, "“none”": None}


@given(st.lists(st.integers(0, 12), min_size=2, max_size=9), st.integers(0, 8))
def test_a_merged_count_is_true_and_sets_apart_five_or_more(numbers, skips):
    counts, total = {str(at): n for at, n in enumerate(numbers)}, sum(numbers) + skips
    groups = merged_counts(counts, total)
    assert sorted(label for each in groups for label in each["answers"]) == list(counts)
    for each in groups:
        if each["workers"] is not None:
            assert each["workers"] == sum(map(counts.get, each["answers"])) + skips * each["or_none"]
            assert 5 <= each["workers"] <= total - 5


def test_knowing_the_rule_never_shows_that_one_or_two_gave_an_answer():
    possible = defaultdict(set)
    for *numbers, skips in product(range(19), repeat=4):
        if (total := sum(numbers) + skips) <= 18:
            published = total, str(merged_counts(dict(zip("abc", numbers, strict=True)), total))
            for at, number in enumerate(numbers):
                possible[published, at].add(number)
    assert [key for key, numbers in possible.items() if numbers <= {1, 2}] == []
