from hypothesis import given
from hypothesis import strategies as st

from analysis.figures.decoders import lines_of
from tests.analysis.figures.samples import TABLE_8


def named(names):
    return {line.label: list(line.points.values()) for line in lines_of((name, "") for name in names)}


def test_the_papers_settings_form_five_lines_in_numeric_order():
    assert named(reversed(TABLE_8)) == {
        "Random sampling": ["T=0.3", "T=0.5", "T=0.7", "T=0.9"],
        "Top-k sampling": ["k=2", "k=5", "k=10", "k=15"],
        "Nucleus sampling": ["q=0.3", "q=0.5", "q=0.7", "q=0.9"],
        "Beam search": ["T=0.1", "T=1"],
        "Diverse beam search": ["\u03bb=0.3", "\u03bb=0.6", "\u03bb=0.9", "\u03bb=1.4"],
    }


def test_two_models_form_separate_lines():
    names = [f"{model} sample:temperature={value}" for model in ("xe", "rl") for value in (0.9, 0.1)]
    assert named(names) == {f"{model}: Random sampling": ["T=0.1", "T=0.9"] for model in ("xe", "rl")}


def test_a_stored_decoder_joins_systems_whatever_their_names():
    [line] = lines_of([("warm", "sample:temperature=0.9"), ("cold", "sample:temperature=0.1")])
    assert list(line.points.items()) == [("cold", "T=0.1"), ("warm", "T=0.9")]


def test_models_are_told_apart_in_names_that_abbreviate_the_decoder():
    systems = [(f"{m}-t{t}", f"sample:temperature={t}") for m in ("xe", "rl") for t in (0.1, 0.9)]
    assert [list(line.points) for line in lines_of(systems)] == [
        ["xe-t0.1", "xe-t0.9"],
        ["rl-t0.1", "rl-t0.9"],
    ]


def test_a_second_varying_parameter_makes_a_line_for_each_of_its_values():
    names = [f"beam:width={width},temperature={value}" for width in (3, 5) for value in (0.1, 1, 2)]
    assert named(names) == {f"Beam search (width={width})": ["T=0.1", "T=1", "T=2"] for width in (3, 5)}


def test_a_system_without_a_decoder_stands_alone_under_its_name():
    assert [line.points for line in lines_of([("human", ""), ("sunbeam", "")])] == [
        {"human": "human"},
        {"sunbeam": "sunbeam"},
    ]


@given(st.dictionaries(st.text(max_size=4) | st.sampled_from(TABLE_8), st.sampled_from(["", "?", *TABLE_8])))
def test_every_system_is_drawn_exactly_once(systems):
    assert sorted(name for line in lines_of(systems.items()) for name in line.points) == sorted(systems)


def test_a_lone_system_is_in_the_legend_under_its_own_name():
    lines = lines_of([("small-beam", "beam:width=5"), ("base top-k:k=2", "top-k:k=2")])
    assert [line.label for line in lines] == ["base: Top-k sampling", "small-beam: Beam search"]
