"""Reading an experiment file."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.errors import InputError
from evalsite.experiments.files import parse
from tests.experiments.steps import TINY, text

SCORES = {"name": "t", "kind": "scores", "rows": [{"system": "rule"}]}


def sampled(values):
    return {"models": {"m": TINY}, "systems": {"s": {"model": "m", "decoder": "sample", "vary": values}}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"seed": [1]}, "seed: there is no such key (did you mean seeds?)"),
        ({"name": "My paper"}, "name: use up to 30 lower-case"),
        ({"seeds": [1, 2, 1]}, "seeds: 1 is listed 2 times"),
        ({"seeds": [True]}, "valid integer"),
        (
            {"datasets": [{"name": "a", "splits": ["b"], "val": "c"}]},
            "datasets #1: val: there is no such key",
        ),
        ({"datasets": [{"name": "a", "splits": ["b"]}] * 2}, "Two datasets have the name 'a'"),
        ({"models": {"Big": {}}}, "models: Big: use up to 30"),
        ({"models": {"m": {"epoch": 2}}}, "models.m: There is no key 'epoch'. Did you mean epochs?"),
        ({"models": {"m": {"seed": 2}}}, "models.m: Give seeds"),
        ({"models": {"m": {"weights": "r.pth"}}}, "weights must be a full path"),
        ({"models": {"a": {"from": "b"}, "b": {"from": "c"}, "c": {"from": "b"}}}, "circle: a, b, c, b"),
        ({"models": {"a": {"from": "b"}, "b": {"from": "aa"}}}, "models.b: There is no model 'aa'"),
        ({"models": {"a": {}, "b": {"from": "a", "seeds": [2]}}}, "a is not trained with the seed 2"),
        (
            {"systems": {"s": {"decodr": "beam"}}},
            "systems.s: decodr: there is no such key (did you mean decoder?)",
        ),
        ({"systems": {"s": {}}}, "systems.s: Give one of model, speaker and imported"),
        ({"systems": {"s": {"imported": "a", "n": 2}}}, "leave out n"),
        ({"systems": {"s": {"speaker": "vao"}}}, "systems.s: There is no speaker 'vao'"),
        ({"systems": {"s": {"speaker": "voa", "options": {"fit": "a"}}}}, "There is no option 'fit'"),
        ({"models": {"m": {}}, "systems": {"s": {"model": "m", "decoder": "bean"}}}, "no decoder 'bean'"),
        (sampled({"k": [1]}), "sample has no parameter 'k'"),
        (sampled({"temperature": []}), "at least 1 item"),
        (sampled({"temperature": [1, 1.0]}), "is listed 2 times"),
        (sampled({"temperature": {"from": 1, "to": 0.95, "step": 0.1}}), "from 1 to 0.95 is empty"),
        (sampled({"temperature": {"from": 1, "to": 1e300, "step": 1e-300}}), "more than 100 values"),
        (sampled({"temperature": {"from": 1, "to": 2, "steps": 1}}), "did you mean step?"),
        ({"tables": [SCORES | {"kind": "score"}]}, "kind must be one of"),
        ({"tables": [SCORES | {"rows": [{"system": "rule", "lable": ""}]}]}, "did you mean label?"),
        (
            {"tables": [SCORES | {"rows": [{"system": "rules"}]}]},
            "t: There is no system 'rules'. Did you mean",
        ),
        (
            {"tables": [SCORES], "studies": [{"name": "t"}]},
            "Two tables, figures or studies have the name 't'",
        ),
        ({"studies": [{"task": "locate"}]}, "studies #1: name"),
    ],
)
def test_a_mistake_is_refused_by_its_key(keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse(text(**keys))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"name = ", "not valid TOML"), ("é".encode("utf-16"), "not UTF-8"), (b'task = "locate"', "a study's")],
)
def test_what_is_no_experiment_file_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        parse(content)


def test_a_file_from_windows_reads_the_same():
    assert parse(text().replace("\n", "\r\n").encode("utf-8-sig")) == parse(text())


@settings(max_examples=25)
@given(st.integers(1, 50), st.integers(0, 50), st.integers(1, 9))
def test_a_range_has_both_its_ends_and_no_rounding_error(first, length, step):
    spec = parse(
        text(**sampled({"temperature": {"from": first / 10, "to": (first + length) / 10, "step": step / 10}}))
    )
    expected = [f"x-s-s1 sample:temperature={n / 10:g}" for n in range(first, first + length + 1, step)]
    assert [each.name for each in spec.stored_systems("s")] == expected
