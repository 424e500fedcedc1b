"""Made-up names, so that nothing a player types reaches the leaderboard."""

import re
import secrets

from django.utils.translation import gettext

from evalsite.game.models import Game

LONGEST = 32
"""This leaves room for a player's number."""


def new_nickname(game: Game, number: int) -> str:
    """Make a name in the active language that no other player of the game has."""
    # Translators: any number of words between commas, in the form that goes with all the animals.
    qualities = gettext(
        "Agile, Bold, Brave, Bright, Calm, Cheerful, Clever, Cosmic, Curious, Daring, Dapper, Eager, "
        "Fearless, Gentle, Glad, Handy, Jolly, Keen, Kind, Lively, Lucky, Merry, Mighty, Nimble, Noble, "
        "Plucky, Polite, Quick, Sunny, Swift, Wise, Witty"
    )
    # Translators: any number of animals of one grammatical gender, none of which is an insult.
    animals = gettext(
        "Alpaca, Badger, Bison, Dolphin, Falcon, Ferret, Finch, Gazelle, Gecko, Hedgehog, Heron, Ibis, "
        "Koala, Lemur, Llama, Lynx, Marmot, Meerkat, Narwhal, Newt, Ocelot, Orca, Otter, Owl, Panda, "
        "Pelican, Penguin, Puffin, Quokka, Robin, Toucan, Wombat"
    )
    # Translators: a player's nickname.
    pattern = gettext("%(quality)s %(animal)s")
    name = (pattern % {"quality": _one_of(qualities), "animal": _one_of(animals)})[:LONGEST]
    return f"{name} {number}" if game.players.filter(nickname=name).exists() else name


def _one_of(words: str) -> str:
    """Choose from a list that has Latin, Arabic or Chinese commas."""
    listed: list[str] = re.findall(r"[^,\u060c\u3001\uff0c]+", words)
    return secrets.choice(listed or [words]).strip()
