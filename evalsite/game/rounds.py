"""A round from its dealing to its end."""

import secrets
from datetime import datetime, timedelta

from evalsite.game import points
from evalsite.game.models import GameTarget, Meeting, Phrase, Player, Role, Round
from evalsite.game.shapes import shape_of
from evalsite.game.tally import tally
from evalsite.game.transaction import Table

Outcome = Round.Outcome

LOADING_SECONDS = 20


def begin(
    table: Table,
    target: GameTarget,
    *,
    speaker: Player | None = None,
    listener: Player | None = None,
    phrase: Phrase | None = None,
) -> None:
    round = Round.objects.create(
        game=table.game,
        target=target,
        key=secrets.token_hex(16),
        speaker=speaker,
        listener=listener,
        phrase=phrase,
        dealt_at=table.now,
        due_at=table.after(LOADING_SECONDS),
    )
    table.rounds[round.pk] = table.keep(round)
    players = [player for player in (speaker, listener) if player]
    Meeting.objects.bulk_create(
        Meeting(player=p, target=target, picture_id=target.picture_id) for p in players
    )
    for player in players:
        player.round, player.shown, player.waits_until, player.stopped = round, False, None, False
    table.touch(*players)
    tally(table.rules, target.pk)


def start_if_shown(table: Table, round: Round) -> None:
    """Start the clock once all have the picture, whose download says nothing about an expression."""
    players = table.playing(round)
    if round.started_at is None and all(player.shown for player in players):
        round.started_at = table.now
        round.spoken_at = table.now if round.phrase else None
        look_again(table, round, table.now)
        table.touch(*players)


def deadline_of(table: Table, round: Round) -> datetime:
    return (round.started_at or table.now) + timedelta(seconds=table.rules.round_seconds)


def look_again(table: Table, round: Round, active_at: datetime) -> None:
    """Set when the round is next due: at its deadline, or when a partner has been kept waiting."""
    round.due_at = deadline_of(table, round)
    if len(table.playing(round)) > 1:
        round.due_at = min(round.due_at, active_at + timedelta(seconds=table.rules.idle_seconds))
    table.save(round)


def speak(table: Table, round: Round, text: str, at: datetime, *, pasted: bool) -> None:
    _store_text(table, round, text, at, pasted)
    # The listener's time runs from now, when the text goes out, however long the request had waited.
    round.spoken_at = table.now
    players = table.playing(round)
    if len(players) > 1:
        look_again(table, round, table.now)
        table.touch(*players)
    else:
        end(table, round, Outcome.QUEUED)


def speak_late(table: Table, round: Round, speaker: Player, text: str, *, pasted: bool) -> None:
    """Keep for a later listener a text whose round was abandoned while it was on its way.

    If the target's place has been given to another since, the text waits until one comes free.
    """
    _store_text(table, round, text, round.ended_at or table.now, pasted)
    round.outcome, round.spoken_at = Outcome.QUEUED, round.ended_at
    speaker.round_id = speaker.round_id or round.pk
    points.award_speaker(table, round)
    table.save(round)
    tally(table.rules, round.target_id)


def _store_text(table: Table, round: Round, text: str, at: datetime, pasted: bool) -> None:
    round.phrase = Phrase.objects.create(
        game=table.game,
        target_id=round.target_id,
        kind=Phrase.Kind.PLAYER,
        author_id=round.speaker_id,
        text=text,
        pasted=pasted,
        seconds=max(0, (at - (round.started_at or at)).total_seconds()),
        open=False,
    )


def judge(table: Table, round: Round, point: list[float] | None, at: datetime) -> None:
    round.click = point
    found = point is not None and shape_of(round).covers(point)
    end(table, round, Outcome.SUCCESS if found else Outcome.MISS, max(at, round.spoken_at or at))


def leave(table: Table, round: Round, player: Player, role: Role) -> None:
    """Take a player out of a round. A listener who has the text plays on, and a speaker's is kept."""
    player.round, round.left = None, round.left or role
    table.save(round)
    staying = table.playing(round)
    table.touch(player, *staying)
    if role == Role.LISTENER and round.speaker_id and round.spoken_at:
        end(table, round, Outcome.QUEUED)
    elif not staying or (role == Role.SPEAKER and not round.spoken_at):
        end(table, round, Outcome.ABANDONED)
    else:
        start_if_shown(table, round)


def end(table: Table, round: Round, outcome: Outcome, at: datetime | None = None) -> None:
    round.outcome, round.ended_at, round.due_at = outcome, at or table.now, None
    points.award(table, round)
    table.save(round)
    tally(table.rules, round.target_id)
