"""Which expressions a result may rest on."""

from django.db.models import QuerySet

from evalsite.game.models import Game, Phrase, Round


def verified_in(game: Game) -> QuerySet[Phrase]:
    """Give the verified expressions, less those that rest on unconfirmed players."""
    found = game.rounds.filter(outcome=Round.Outcome.SUCCESS, void=False, phrase__isnull=False)
    in_doubt = found.filter(listener__unconfirmed=True).exclude(
        phrase__in=found.filter(listener__unconfirmed=False).values("phrase")
    )
    return game.phrases.filter(verified=True, author__unconfirmed=False).exclude(
        pk__in=in_doubt.values("phrase")
    )


def omission_of(game: Game) -> str | None:
    """A sentence on the players whose work is left out, if there are any."""
    counts = {
        "excluded": game.players.filter(excluded=True).count(),
        "not yet confirmed by a crowd service": game.players.filter(unconfirmed=True, excluded=False).count(),
    }
    parts = [f"{why} ({count:,})" for why, count in counts.items() if count]
    return f"Left out: the work of players who are {' or '.join(parts)}." if parts else None
