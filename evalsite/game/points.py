"""Points, and progress towards the completion code."""

from evalsite.game.models import Phrase, Player, Role, Round
from evalsite.game.transaction import Table

Outcome = Round.Outcome

POINTS = ((10, 15), (20, 10), (30, 7), (40, 3))
"""Seconds and points, as UNC published them. A slower success earns 1."""


def points_for(seconds: float) -> int:
    return next((points for limit, points in POINTS if seconds <= limit), 1)


def seconds_of(round: Round) -> float | None:
    return (
        (round.ended_at - round.started_at).total_seconds() if round.ended_at and round.started_at else None
    )


def award(table: Table, round: Round) -> None:
    """Give the players their points and credit, once, as the round ends."""
    seconds, phrase = seconds_of(round) or 0, round.phrase
    if phrase and phrase.kind == Phrase.Kind.PRACTICE:
        table.touch(*table.playing(round))
        return
    if round.outcome == Outcome.SUCCESS:
        round.points = points_for(seconds)
        if phrase and phrase.author_id and not round.speaker_id:
            author = table.player(phrase.author_id)
            author.points += points_for(phrase.seconds + seconds)
            table.touch(author)
    award_speaker(table, round)
    if round.listener_id:
        listener = table.player(round.listener_id)
        let_down = bool(round.started_at) and phrase is None and listener.round_id == round.pk
        tried = let_down or round.outcome in (Outcome.SUCCESS, Outcome.MISS, Outcome.REPORTED)
        _award(table, round, listener, Role.LISTENER, round.outcome == Outcome.SUCCESS, tried)


def award_speaker(table: Table, round: Round) -> None:
    """Credit the speaker. Without a text they get nothing, so this is called again if one comes late."""
    if round.speaker_id:
        counts = round.outcome in (Outcome.SUCCESS, Outcome.QUEUED)
        _award(table, round, table.player(round.speaker_id), Role.SPEAKER, counts, round.phrase is not None)


def _award(table: Table, round: Round, player: Player, role: Role, counts: bool, tried: bool) -> None:
    player.points += round.points
    player.credits += counts
    player.tries += tried
    if round.outcome == Outcome.SUCCESS:
        player.streak += 1
    elif round.outcome in (Outcome.MISS, Outcome.TIMEOUT):
        player.streak = 0
    # Someone who left this round may be in another by now.
    if player.round_id == round.pk:
        other = Role.LISTENER if role == Role.SPEAKER else Role.SPEAKER
        player.role = other if counts else role
    if player.credits >= table.rules.rounds or player.tries >= table.rules.most_tries:
        finish(table, player)
    table.touch(player)


def finish(table: Table, player: Player) -> None:
    player.finished_at = player.finished_at or table.now
    table.touch(player)
