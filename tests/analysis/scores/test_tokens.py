import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.scores import tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The MAN, on the left!", "the man on the left"),
        ("can't see Mr. Smith\u2019s t-shirt", "ca n't see mr. smith 's t-shirt"),
        ("you cannot be a wannabe", "you can not be a wannabe"),
        ("black/white (3:00) #2", "black/white -lrb- 3:00 -rrb- # 2"),
        ("“CAFÉ” \N{GRINNING FACE}...", "café"),
        ("<unk> ||| left", "<unk> | | | left"),
        ("chair., back", "chair. back"),
    ],
)
def test_text_is_split_as_the_treebank_does(text, tokens):
    assert tokenize(text) == tokens.split()


@pytest.mark.parametrize("gap", [*"\n\r\t\v\f\x00\x1c\x85\u2028\u2029\ud800", "\r\n"], ids=ascii)
def test_a_line_break_or_control_character_is_a_space(gap):
    assert tokenize(f"left{gap}guy{gap}") == ["left", "guy"]


@given(st.text() | st.text("a1.|'<>/:- \n"))
def test_no_token_can_pass_for_the_end_of_a_sentence_or_meteors_separator(text):
    assert all(token != "." and "|||" not in token and token.isprintable() for token in tokenize(text))


@pytest.mark.parametrize("word", ["மரம்" * 30, "बाएँ" * 30, "a-" * 60 + "a"], ids=["Tamil", "Hindi", "hyphens"])
def test_a_long_word_stays_whole_and_does_not_stall_the_rules(word):
    assert tokenize(f"{word}!") == [word]
