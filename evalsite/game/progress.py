"""How far a game has got."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, Min, Q
from django.utils import timezone

from evalsite.crowd.names import pseudonym
from evalsite.crowd.pace import RECENT, time_for
from evalsite.game.models import Game, GameTarget, Phrase, Player, Round
from evalsite.game.tally import JUDGED
from evalsite.game.transaction import FRESH

VERIFIED = Q(verified=True, withheld=False)
ERASED = Q(kind=Phrase.Kind.SYSTEM, erased=True)
"""These are played no more, so neither they nor their clicks are in a game's progress."""
JUDGMENT = Q(phrase__kind=Phrase.Kind.SYSTEM, phrase__erased=False, outcome__in=JUDGED, void=False)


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

    @property
    def is_complete(self) -> bool:
        return self.verified >= self.wanted and self.judgments >= self.judgments_wanted


def progress_of(game: Game) -> Progress:
    targets, by_players = game.targets.filter(reserved=False).count(), Q(kind=Phrase.Kind.PLAYER)
    counts = game.phrases.aggregate(
        n_verified=Count("id", filter=VERIFIED),
        n_waiting=Count("id", filter=by_players & Q(open=True)),
        n_withheld=Count("id", filter=Q(withheld=True, void=False, erased=False)),
        n_erased=Count("id", filter=ERASED),
    )
    wanted = _wanted(game, targets, counts.pop("n_erased"))
    return Progress(
        targets=targets,
        **wanted,
        **{name.removeprefix("n_"): count for name, count in counts.items()},
        **game.rounds.aggregate(
            rounds=Count("ended_at"),
            judgments=Count("id", filter=JUDGMENT),
        ),
        **game.players.aggregate(
            players=Count("id"),
            finished=Count("finished_at"),
            online=Count("id", filter=Q(seen_at__gt=timezone.now() - FRESH) & ~Q(connection="")),
        ),
    )


def _wanted(game: Game, targets: int, erased: int) -> dict[str, int]:
    return {
        "wanted": targets * game.design["expressions"],
        "judgments_wanted": (targets * len(game.design["systems"]) - erased) * game.design["judgments"],
    }


def tallies_of(games: Collection[Game]) -> dict[int, dict[str, int]]:
    """The main counts of `Progress` by primary key, in five queries for any number of games."""
    counted = {
        "targets": GameTarget.objects.filter(reserved=False),
        "verified": Phrase.objects.filter(VERIFIED),
        "judgments": Round.objects.filter(JUDGMENT),
        "players": Player.objects.all(),
        "erased": Phrase.objects.filter(ERASED),
    }
    tallies = {game.pk: dict.fromkeys(counted, 0) for game in games}
    for what, rows in counted.items():
        for key, count in rows.filter(game__in=games).values_list("game").annotate(Count("id")):
            tallies[key][what] = count
    for game in games:
        tally = tallies[game.pk]
        tally |= _wanted(game, tally["targets"], tally.pop("erased"))
    return tallies


def time_left(game: Game, progress: Progress) -> timedelta | None:
    """Estimate the time until the slower of the game's two aims is met."""
    since = timezone.now() - RECENT
    first_found = Min("rounds__ended_at", filter=Q(rounds__outcome=Round.Outcome.SUCCESS))
    verified = game.phrases.filter(VERIFIED).annotate(at=first_found).filter(at__gt=since)
    judged = game.rounds.filter(JUDGMENT, ended_at__gt=since)
    aims = [
        (progress.wanted - progress.verified, verified.values_list("at", flat=True)),
        (progress.judgments_wanted - progress.judgments, judged.values_list("ended_at", flat=True)),
    ]
    times = [time_for(lacking, list(filter(None, moments))) for lacking, moments in aims if lacking > 0]
    return None if None in times else max(filter(None, times), default=timedelta())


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
