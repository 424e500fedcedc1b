"""How many players a game needs, against how many it takes."""

import random

import pytest
from django.core.management import call_command

from evalsite.game.needs import players_needed
from evalsite.game.work_left import has_free_work


def test_create_says_how_many_players_who_stop_at_their_code_are_needed(blocks, tmp_path):
    file = tmp_path / "game.toml"
    file.write_text('name = "match"\ndataset = "blocks"\ntargets = 20\n')
    said = " ".join(call_command("game", "create", file).split())
    # 20 targets, three expressions each, a speaker and a listener for each, five rounds a player.
    assert "24 players, if each stops at their code (6 at least if they play on" in said


@pytest.mark.parametrize(
    ("keys", "at_once", "needed"),
    [
        ({"targets": 15, "expressions": 2}, 1, 12),
        ({"targets": 15, "expressions": 2}, 4, 12),
        ({"targets": 10, "expressions": 1, "systems": ["alpha"], "judgments": 2, "checks": 1}, 2, 10),
        ({"targets": 2}, 2, 6),
    ],
)
def test_the_figure_is_what_simulated_players_take(room, keys, at_once, needed):
    table, dice, used = room(**keys), random.Random(0), 0
    random.seed(0)
    assert players_needed(table.game) == needed
    while has_free_work(table.game):
        left = players_needed(table.game)
        assert needed <= used + left <= needed + 2
        assert left > 0
        gamers = [table.join() for _ in range(min(left, at_once))]
        table.play_until_paid(gamers, dice)
        used += len(gamers)
    assert players_needed(table.game) == 0
    assert needed <= used <= needed + 2


def test_running_rounds_are_still_to_do_and_a_failure_adds_to_it(room):
    table = room(targets=1, expressions=1, give_up=2)
    speaker, listener = table.pair()
    assert players_needed(table.game) == 2
    speaker.say()
    assert players_needed(table.game) == 1
    listener.miss()
    assert players_needed(table.game) == 2
    table.join().alone().say()
    assert players_needed(table.game) == 1
    table.join().alone().miss()
    assert players_needed(table.game) == 0
