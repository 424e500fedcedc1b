import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.attributes import Tagger, Tags
from analysis.attributes.parser import split
from analysis.attributes.word_file import tagger_from, to_toml, words_name

TAGGER = Tagger()


@pytest.mark.parametrize(
    ("text", "category", "expected"),
    [
        ("The BIG red car, top-left", None, Tags("car", ("red",), ("big",), ("top", "left"))),
        ("the orange on the left", None, Tags("orange", location=("left",))),
        ("left orange", "orange", Tags("orange", location=("left",))),
        ("woman on couch in red shirt", None, Tags("woman", ("red",), landmark=("couch",))),
        ("orange cat", None, Tags("cat", ("orange",))),
        ("orange", "person", Tags(colour=("orange",))),
        ("man in orange", None, Tags("man", ("orange",))),
        ("apple next to the orange", "apple", Tags("apple", landmark=("orange",))),
        ("cup right next to the plate", None, Tags("cup", landmark=("plate",))),
        ("cup on the right next to the plate", None, Tags("cup", location=("right",), landmark=("plate",))),
        ("car to the right of the tree", None, Tags("car", landmark=("tree",))),
        ("right side of the table", None, Tags("table", location=("right",))),
        ("second one from left", None, Tags(location=("left",), number=("second",))),
        ("the red one", None, Tags(colour=("red",))),
        ("player number 5", None, Tags("player")),
        ("donut at 3 o'clock", None, Tags("donut", location=("o'clock",))),
        ("ball in front of the large blue cube on the left", None, Tags("ball", landmark=("cube",))),
        ("woman with a red umbrella on the left", None, Tags("woman", (), (), ("left",), (), ("umbrella",))),
        ("the tall man's dog", None, Tags("dog", landmark=("man",))),
        ("man in red", "person", Tags("man", ("red",))),
        ("man in a red shirt with long hair", "person", Tags("man", ("red",))),
        ("little girl", "person", Tags("girl")),
        ("little dog", None, Tags("dog", size=("little",))),
        ("woman in a white top", None, Tags("woman", ("white",))),
        ("white top shelf", None, Tags("shelf", ("white",), location=("top",))),
        ("chair facing to the left", None, Tags("chair")),
        ("slice of pizza closest to us", None, Tags("pizza", location=("closest",))),
        ("hot dog", None, Tags("hot dog")),
        ("", None, Tags()),
    ],
)
def test_only_what_is_said_of_the_target_is_tagged(text, category, expected):
    assert TAGGER.tag(text, category) == expected


@given(st.lists(st.sampled_from(["of", "'s", "é", *(w for its in TAGGER.words.values() for w in its[:6])])))
def test_every_tag_is_a_word_of_the_expression(words):
    tags = TAGGER.tag(" ".join(words))
    said = {word for name in tags.attributes - {"landmark"} for word in tags.words(name)}
    assert said <= set(split(" ".join(words)))


def test_a_users_list_replaces_the_built_in_one_and_may_claim_a_word():
    tagger = tagger_from({"Color": ["Sky Blue", "giant"]})
    assert tagger.tag("big sky-blue giant red car") == Tags("car", ("sky blue", "giant"), ("big",))
    assert words_name(tagger) != "built-in"


def test_the_written_word_file_reads_back_as_the_same_lists():
    assert tagger_from(tomllib.loads(to_toml(TAGGER))).words == TAGGER.words


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "no lists"),
        ({"shape": []}, "no list 'shape'"),
        ({"size": "big"}, "must be a list"),
        ({"size": ["big, small"]}, "its own quotes"),
        ({"size": ["big"], "colour": ["Big"]}, "both size and colour"),
    ],
)
def test_a_wrong_word_file_is_explained(keys, message):
    with pytest.raises(ValueError, match=message):
        tagger_from(keys)


def test_the_tagger_loads_without_pandas():
    code = "import sys, analysis.attributes; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
