"""A game whose rows are written directly, so that a test knows every one."""

from datetime import UTC, datetime, timedelta

from evalsite.corpus.models import Dataset, Object
from evalsite.game.design import GameDesign
from evalsite.game.models import Game, Player

START = datetime(2025, 1, 1, tzinfo=UTC)


def staged(**keys):
    """On the dataset `blocks`, with every object a target."""
    design = GameDesign(name="play", dataset="blocks", **keys).model_dump(mode="json")
    dataset = Dataset.objects.get(name="blocks")
    game = Game.objects.create(
        name="play", dataset=dataset, design=design, state="open", key="k", digest="d" * 64
    )
    for found in Object.objects.filter(picture__dataset=dataset).order_by("id"):
        source = found.targets.first()
        game.targets.create(
            object=found,
            picture=found.picture,
            source=source,
            split=source.split if source else "train",
            **{"alone": False, "references": 0, "expressions": 0, "open": True},
        )
    return game


def player(game, number):
    names = dict.fromkeys(["key", "nickname", "code"], f"secret{number}") | {"nickname": f"Otter {number}"}
    times = {"seen_at": START, "active_at": START}
    return Player.objects.get_or_create(game=game, number=number, defaults=names | times)[0]


def said(game, target, text, system="", **fields):
    """`target` counts from 0."""
    who = {"kind": "system", "system": system} if system else {"kind": "player", "author": player(game, 99)}
    target = game.targets.order_by("id")[target]
    return game.phrases.create(target=target, text=text, **{"open": False} | who | fields)


def heard(phrase, listener, outcome, seconds=1, **fields):
    game = phrase.game
    times = dict.fromkeys(["dealt_at", "started_at", "spoken_at"], START)
    times["ended_at"] = START + timedelta(seconds=seconds) if outcome else None
    click = {"click": [50, 70] if outcome in ("success", "miss") else None}
    return game.rounds.create(
        target=phrase.target,
        key=f"secret{game.rounds.count()}",
        listener=player(game, listener) if listener else None,
        phrase=phrase,
        outcome=outcome,
        **times | click | fields,
    )
