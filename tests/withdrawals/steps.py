"""A game in which one player's words can be told from everything else, and a search for them."""

import secrets
from pathlib import Path

from django.conf import settings
from django.db import connection

from evalsite.corpus.models import Reference
from tests.crowd import post
from tests.judgments.files import run
from tests.searching import files_with, places_of

WORD = "zyzzyva"


def leave(person, erase=True):
    reply = post("withdraw", {"erase": erase}, person.token)
    assert reply.status_code == 200, reply.json()
    return reply.json()


def erase_as_of_old(player):
    """Leave of a player what release 0.2.0 left: a new key, and blank texts in their game alone."""
    player.phrases.update(text="", void=True, verified=False)
    player.game.players.filter(pk=player.pk).update(erased=True, key=secrets.token_hex(32))


def play(table, rounds=8):
    """Two players take turns, and the dataset `said` is made. Returns the one who says `WORD`."""
    leaver, other = table.pair()
    for number in range(rounds):
        speaker, listener = (leaver, other) if leaver.role == "speaker" else (other, leaver)
        speaker.say(f"The {WORD.title()}, no. {number}" if speaker is leaver else f"the block no {number}")
        listener.find()
        for gamer in (leaver, other):
            gamer.ready()
        if leaver.state["phase"] == "round":
            leaver.show()
            other.show()
    run("game", "dataset", table.game.name, "said")
    return leaver


def references(dataset="said"):
    return list(
        Reference.objects.filter(target__dataset__name=dataset).order_by("raw").values_list("raw", flat=True)
    )


def in_the_home(*words):
    """The tests' SQLite database lies outside their home, and is searched with it."""
    found = files_with(words, settings.HOME)
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        for path in database.parent.glob(f"{database.name}*"):
            found += places_of(words, path.read_bytes(), path.name)
    return found
