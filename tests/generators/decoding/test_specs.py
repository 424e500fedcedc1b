import pytest
from hypothesis import given
from hypothesis import strategies as st

from generators.decoders import TABLE_8, parse_decoder
from generators.errors import GeneratorError


@pytest.mark.parametrize(
    ("spec", "canonical"),
    [
        ("greedy", "greedy"),
        ("beam", "beam:temperature=1"),
        (" beam: temperature = .10 , width=10", "beam:width=10,temperature=0.1"),
        ("diverse-beam", "diverse-beam:strength=0.6"),
        ("diverse-beam:strength=-0,width=2,groups=3", "diverse-beam:groups=3,width=2,strength=0"),
        ("sample", "sample:temperature=1"),
        ("sample:temperature=1e2", "sample:temperature=100"),
        ("top-k", "top-k:k=5"),
        ("nucleus", "nucleus:q=0.9"),
        ("nucleus:q=1e-5", "nucleus:q=0.00001"),
    ],
)
def test_a_spec_has_one_canonical_form(spec, canonical):
    assert str(parse_decoder(spec)) == canonical
    assert parse_decoder(canonical) == parse_decoder(spec)


@given(st.floats(0.000001, 1))
def test_the_canonical_form_loses_no_digit(q):
    assert parse_decoder(str(parse_decoder(f"nucleus:q={q}"))).q == q


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "no decoder ''"),
        ("topk", "Choose from greedy, beam"),
        ("beam:5", "name=value"),
        ("beam:k=5", "no parameter 'k'. It takes width, temperature"),
        ("greedy:width=1", "It takes none"),
        ("top-k:k=2,k=3", "given twice"),
        ("top-k:k=2.5", "whole number"),
        ("beam:width=0", "from 1 to 1000"),
        ("sample:temperature=0", "from 0.001"),
        ("sample:temperature=nan", "not 'nan'"),
        ("sample:temperature=inf", "not 'inf'"),
        ("nucleus:q=", "not ''"),
        ("nucleus:q=1.1", "to 1, not '1.1'"),
        ("diverse-beam:strength=-1", "from 0 to"),
    ],
)
def test_a_bad_spec_is_explained(spec, message):
    with pytest.raises(GeneratorError, match=message):
        parse_decoder(spec)


@pytest.mark.parametrize(
    ("spec", "n"), [("greedy", 2), ("beam:width=4", 5), ("diverse-beam:groups=2,width=2", 5), ("sample", 0)]
)
def test_a_set_that_cannot_be_made_is_refused(spec, n):
    with pytest.raises(GeneratorError, match="set"):
        parse_decoder(spec).check(n)


@pytest.mark.parametrize(
    ("spec", "n", "expected"),
    [
        ("beam", 1, (1, 5)),
        ("beam", 8, (1, 8)),
        ("diverse-beam", 7, (7, 1)),
        ("diverse-beam:groups=2", 5, (2, 3)),
    ],
)
def test_beams_grow_to_fit_the_set(spec, n, expected):
    assert parse_decoder(spec).beams(n) == expected


def test_the_sweep_is_the_papers_table():
    assert [str(decoder) for decoder in TABLE_8] == [
        *(f"sample:temperature={t}" for t in ("0.3", "0.5", "0.7", "0.9")),
        *(f"top-k:k={k}" for k in (2, 5, 10, 15)),
        *(f"nucleus:q={q}" for q in ("0.3", "0.5", "0.7", "0.9")),
        *(f"diverse-beam:strength={s}" for s in ("0.3", "0.6", "0.9", "1.4")),
        *("beam:temperature=0.1", "beam:temperature=1"),
    ]
