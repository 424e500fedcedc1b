"""The demo's game."""

from evalsite.corpus.models import HUMAN
from evalsite.crowd import lifecycle
from evalsite.crowd.subjects import find
from evalsite.demo.rules import IN_GAME
from evalsite.demo.studies import DATASET
from evalsite.game.design import GameDesign
from evalsite.game.models import Game

GAME = "demo-game"


def prepare_game() -> str:
    """Open it, unless that has been done, and return its link."""
    if not Game.objects.filter(name=GAME).exclude(state=Game.State.DRAFT).exists():
        systems = ["precise", *IN_GAME, HUMAN]
        lifecycle.save_draft(GameDesign(name=GAME, dataset=DATASET, splits=["train", "val"], systems=systems))
        lifecycle.open_subject(GAME)
    return find(GAME, Game).join_link
