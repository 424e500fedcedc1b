import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.digests import digest_of

ROWS = st.lists(
    st.tuples(st.sampled_from(["", "a", "b", "a:1", "é"]), st.sampled_from([None, 0, 1, 0.5])), max_size=4
)


def frame(rows):
    return pd.DataFrame(rows, columns=["text", "number"]).astype({"text": str, "number": float})


@given(ROWS, ROWS)
def test_two_tables_have_one_digest_just_when_they_have_the_same_rows(a, b):
    is_same = sorted(a, key=str) == sorted(b, key=str)
    assert (digest_of(frame(a)) == digest_of(frame(b))) == is_same
    assert digest_of(frame(a)) == digest_of(frame(a[::-1])[["number", "text"]])


@pytest.mark.parametrize("kind", ["int64", "Int64", "bool"])
def test_the_type_that_a_number_was_read_as_does_not_matter(kind):
    numbers = pd.DataFrame({"n": [1.0, -0.0]})
    assert digest_of(numbers) == digest_of(numbers.astype(kind))
