import pytest

from tests.generators.decoding import plain
from tests.generators.models.tiny import ARCHS, tiny


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("temperature", [0.5, 1])
def test_a_beam_with_room_for_everything_equals_exhaustive_search(arch, temperature):
    model, features = tiny(arch, words=3)
    expected = [list(plain.everything(table))[:10] for table in plain.tables(model, features, temperature)]
    assert plain.run(model, features, f"beam:width=120,temperature={temperature}", 10) == expected


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("temperature", [0.3, 1, 2])
def test_a_narrow_beam_shrinks_as_its_hypotheses_end(arch, temperature):
    model, features = tiny(arch, targets=8)
    tables = plain.tables(model, features, temperature)
    for width, n in [(1, 1), (3, 3), (5, 1), (5, 5), (8, 3)]:
        expected = [[text for _, text in plain.beams(table, 4, 1, width)[0][:n]] for table in tables]
        assert plain.run(model, features, f"beam:width={width},temperature={temperature}", n) == expected


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize("strength", [0, 0.6, 5])
def test_diverse_beam_search_equals_a_plain_implementation(arch, strength):
    model, features = tiny(arch, words=7, targets=6)
    tables = plain.tables(model, features)
    for groups, width, n in [(5, 1, 5), (3, 2, 6), (2, 3, 3), (4, 1, 2), (2, 9, 17)]:
        expected = []
        for table in tables:
            found = plain.beams(table, 4, groups, width, strength)
            turns = sorted(
                (turn, -score, text) for group in found for turn, (score, text) in enumerate(group)
            )
            expected.append([text for _, text in sorted(member[1:] for member in turns[:n])])
        spec = f"diverse-beam:groups={groups},width={width},strength={strength}"
        assert plain.run(model, features, spec, n) == expected


def test_a_strong_penalty_starts_every_member_with_another_word():
    model, features = tiny()
    for members in plain.run(model, features, "diverse-beam:strength=1000", 5):
        assert sorted(text[0] for text in members) == [4, 5, 6, 7, 8]


def test_a_set_larger_than_the_language_repeats_it_in_order():
    model, features = tiny(words=1, max_length=2)
    languages = [list(plain.everything(table)) for table in plain.tables(model, features)]
    assert plain.run(model, features, "beam", 5) == [[a, b, a, b, a] for a, b in languages]
