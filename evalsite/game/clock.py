"""What happens because time has passed."""

from collections import defaultdict
from datetime import datetime, timedelta

from evalsite.game import pairing, rounds, work_left
from evalsite.game.models import Meeting, Player, Round
from evalsite.game.transaction import FRESH, Table, waits_for_work


def sweep(table: Table, watched_since: datetime) -> None:
    """Act on all that is overdue. Nobody counts as away for time before `watched_since`."""
    players, away = table.game.players, timedelta(seconds=table.rules.away_seconds)
    quiet = players.exclude(partner=None).filter(seen_at__lt=table.now - away)
    for player in map(table.player, quiet.values_list("id", flat=True)):
        if player.partner_id and not table.is_present(player) and watched_since < table.now - away:
            pairing.remove(table, player, "away")
    settle_overdue(table)
    _serve_those_without_work(table)
    for player in map(table.player, players.filter(waits_until__lte=table.now).values_list("id", flat=True)):
        if player.waits_until is None or player.waits_until > table.now:
            continue
        if not table.is_present(player):
            pairing.stop_waiting(player)
            table.touch(player)
        elif (partner := table.partner_of(player)) and not partner.waits_until:
            pairing.remove(table, partner, "idle")
        else:
            pairing.get_ready(table, player, alone=True)


def _serve_those_without_work(table: Table) -> None:
    """Deal what has come free, first to who has played least. Let go whoever has nothing more to wait for."""
    waiting = table.game.players.filter(stopped=True, waits_until__isnull=False)
    if not (line := list(waiting.order_by("tries", "waits_until").values_list("id", flat=True))):
        return
    met = defaultdict[int, set[int]](set)
    for key, target in Meeting.objects.filter(player__in=line).values_list("player", "target"):
        met[key].add(target)
    free, held = work_left.free_targets(table.game), work_left.held_targets(table)
    for key in line:
        if held - met[key] and not free - met[key]:
            continue
        if waits_for_work(player := table.player(key)) and table.is_present(player):
            pairing.get_ready(table, player, alone=True)
            free, held = work_left.free_targets(table.game), work_left.held_targets(table)


def catch_up(table: Table, player: Player) -> None:
    """Settle a returning player's round, so that an absence shows as no timeout or slow click."""
    round = table.round_of(player)
    if round is None or round.ended_at or not round.started_at:
        return
    away = table.now - player.seen_at > timedelta(seconds=table.rules.away_seconds)
    if away and not round.speaker_id:
        pairing.remove(table, player, "away")
    else:
        settle(table, round, table.now)


def settle_overdue(table: Table) -> None:
    for key in Round.objects.filter(due_at__lte=table.now, game=table.game).values_list("id", flat=True):
        settle(table, table.round(key), table.now)


def settle(table: Table, round: Round, at: datetime) -> None:
    """Bring a round up to the time `at`."""
    if round.due_at is None or at < round.due_at:
        return
    players = table.playing(round)
    if round.started_at is None:
        for player in players:
            if not player.shown:
                pairing.remove(table, player, "away")
        return
    # Whose turn it is never leaves without ending the round, and listeners come last.
    turn = players[-1] if round.spoken_at else players[0]
    deadline = rounds.deadline_of(table, round)
    active_at = max(turn.active_at, round.spoken_at or round.started_at)
    if at >= deadline:
        # A timeout counts against an expression, so it takes somebody who was there to read it.
        if turn.seen_at >= (deadline - FRESH if turn.connection else deadline):
            rounds.end(table, round, Round.Outcome.TIMEOUT, deadline)
        else:
            pairing.remove(table, turn, "away")
    elif (
        len(players) > 1
        and table.is_present(turn)
        and at >= active_at + timedelta(seconds=table.rules.idle_seconds)
    ):
        pairing.remove(table, turn, "idle")
    else:
        rounds.look_again(table, round, active_at)
