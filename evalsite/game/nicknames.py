"""Made-up names, so that nothing a player types reaches the leaderboard."""

import secrets

from evalsite.game.models import Game

QUALITIES = """
Agile Bold Brave Bright Calm Cheerful Clever Cosmic Curious Daring Dapper Eager Fearless Gentle Glad Handy
Jolly Keen Kind Lively Lucky Merry Mighty Nimble Noble Plucky Polite Quick Sunny Swift Wise Witty
""".split()  # noqa: SIM905
ANIMALS = """
Alpaca Badger Bison Dolphin Falcon Ferret Finch Gazelle Gecko Hedgehog Heron Ibis Koala Lemur Llama Lynx
Marmot Meerkat Narwhal Newt Ocelot Orca Otter Owl Panda Pelican Penguin Puffin Quokka Robin Toucan Wombat
""".split()  # noqa: SIM905


def new_nickname(game: Game, number: int) -> str:
    name = f"{secrets.choice(QUALITIES)} {secrets.choice(ANIMALS)}"
    return f"{name} {number}" if game.players.filter(nickname=name).exists() else name
