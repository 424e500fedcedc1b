import pytest

from evalsite.game.words import PRESETS, banned_in, tidy


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("man on the Left.", ["left"]),
        ("top-right cup", ["right", "top"]),
        ("3 o\u2019clock", ["o'clock"]),
        ("3oclock", ["o'clock"]),
        ("2nd_zebra", ["2nd"]),
        ("le\u200bft", ["left"]),
        ("l\u00e9ft", ["left"]),
        ("\uff4c\uff45\uff46\uff54", ["left"]),
        ("l e f t", ["left"]),
        ("bright laptop at least by the clock, 21st", []),
    ],
)
def test_banned_words_are_whole_words_however_they_are_typed(text, found):
    assert banned_in(text, PRESETS["refcoco+"]) == found


def test_a_banned_phrase_needs_its_words_together():
    assert [banned_in(text, ["next to"]) for text in ("next to it", "next one to it")] == [["next to"], []]


def test_tidying_keeps_other_scripts_and_drops_what_cannot_be_seen():
    assert (
        tidy(" \u202e\u0645\u06cc\u200c\u0631\u0648\u062f\t\U0001f415 \0 a")
        == "\u0645\u06cc\u200c\u0631\u0648\u062f \U0001f415 a"
    )
