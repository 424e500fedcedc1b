"""How far a game has got."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from evalsite.game.models import Game, Phrase
from evalsite.game.table import FRESH
from evalsite.game.tally import JUDGED
from evalsite.studies.models import pseudonym


@dataclass(frozen=True)
class Progress:
    targets: int
    wanted: int
    verified: int
    waiting: int
    withheld: int
    judgments_wanted: int
    judgments: int
    rounds: int
    players: int
    finished: int
    online: int


def progress_of(game: Game) -> Progress:
    targets, by_players = game.targets.filter(reserved=False).count(), Q(kind=Phrase.Kind.PLAYER)
    counts = game.phrases.aggregate(
        n_verified=Count("id", filter=Q(verified=True, withheld=False)),
        n_waiting=Count("id", filter=by_players & Q(open=True)),
        n_withheld=Count("id", filter=Q(withheld=True, void=False)),
    )
    return Progress(
        targets=targets,
        wanted=targets * game.design["expressions"],
        judgments_wanted=targets * len(game.design["systems"]) * game.design["judgments"],
        **{name.removeprefix("n_"): count for name, count in counts.items()},
        **game.rounds.aggregate(
            rounds=Count("ended_at"),
            judgments=Count("id", filter=Q(phrase__kind=Phrase.Kind.SYSTEM, outcome__in=JUDGED, void=False)),
        ),
        **game.players.aggregate(
            players=Count("id"),
            finished=Count("finished_at"),
            online=Count("id", filter=Q(seen_at__gt=timezone.now() - FRESH) & ~Q(connection="")),
        ),
    )


def players_of(game: Game) -> list[dict[str, Any]]:
    """A row for each player, to check completion codes against. A code is listed once shown."""
    return [
        {
            "player": pseudonym(each.number, False),
            "nickname": each.nickname,
            "played": each.tries,
            "counted": each.credits,
            "points": each.points,
            "minutes": each.finished_at
            and round((each.finished_at - each.consented_at).total_seconds() / 60, 1),
            "code": each.finished_at and each.code,
        }
        for each in game.players.order_by("number")
    ]
