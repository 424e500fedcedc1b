"""Who plays the next round with whom."""

from datetime import timedelta

from django.db.models import Q, QuerySet

from evalsite.game import checks, points, round_choice, rounds, work_left
from evalsite.game.models import Complaint, Game, GameTarget, Phrase, Player, Role
from evalsite.game.transaction import FRESH, Table, role_in, waits_for_work

FINISHING_SECONDS = 10
"""Two lone players are seldom between rounds at once, so one waits this long for the other's to end."""

READING = timedelta(seconds=5)
"""How long after a round its player can still be expected back."""


def get_ready(table: Table, player: Player, *, alone: bool) -> None:
    """Deal the player's next round, or start the wait for one. With `alone` no partner is waited for."""
    table.touch(player)
    partner = table.partner_of(player)
    if not _may_play(table, player):
        part(table, player, "partner-left")
        _stop(table, player)
    elif phrase := checks.due_for(table, player) or round_choice.system_due_for(table, player):
        # Before parting, which may deal the partner a recording, so that two never take one place.
        rounds.begin(table, phrase.target, listener=player, phrase=phrase)
        part(table, player, "")
        # So that whichever of the two is done first waits for the other.
        for each in filter(None, (player, partner)):
            each.waited_at = None
    elif partner is None:
        _seek(table, player, alone)
    elif partner.waits_until and table.is_present(partner):
        if not _play_together(table, partner, player):
            part(table, player, "")
            _seek(table, player, alone=True)
    elif alone:
        part(table, player, "partner-left")
        _seek(table, player, alone=True)
    else:
        player.waits_until = player.waits_until or table.after(table.rules.idle_seconds / 2)


def part(table: Table, player: Player, notice: str) -> None:
    """End the player's partnership. The partner gets the notice and, if they were waiting, a round."""
    if (partner := table.partner_of(player)) is None:
        return
    was_ready = partner.waits_until is not None
    for each in (player, partner):
        each.partner, each.waits_until, each.waited_at = None, None, table.now
        # At once, since either may be given a new partner before the transaction ends.
        table.save(each)
    partner.notice = notice
    table.touch(player, partner)
    if was_ready and table.is_present(partner):
        get_ready(table, partner, alone=True)


def remove(table: Table, player: Player, why: str) -> None:
    """Take someone who is `idle` or `away` from their partner and their round."""
    round = table.round_of(player)
    if round and not round.ended_at:
        rounds.leave(table, round, player, role_in(round, player))
    player.notice, player.waits_until = f"you-were-{why}", None
    table.touch(player)
    part(table, player, "partner-idle" if why == "idle" else "partner-left")


def dismiss(table: Table, player: Player) -> None:
    """End the player's part for good. A partner keeps whatever they would if the player had left."""
    remove(table, player, "away")
    player.notice, player.stopped = "", True


def _may_play(table: Table, player: Player) -> bool:
    state = table.game.state
    is_on = state == Game.State.OPEN or (state == Game.State.PAUSED and not player.finished_at)
    return is_on and not player.excluded


def _stop(table: Table, player: Player) -> None:
    player.stopped, player.waits_until = True, None
    points.finish(table, player)


def _seek(table: Table, player: Player, alone: bool) -> None:
    if table.rules.live and table.rules.expressions:
        waiting = _others(table, player).filter(waits_until__isnull=False).order_by("waits_until")
        for other in map(table.player, waiting.values_list("id", flat=True)[:5]):
            # The query does not see what this transaction has yet to save.
            is_free = other.waits_until and not other.partner_id and _may_play(table, other)
            if is_free and _play_together(table, other, player):
                return
        if not alone and (player.waits_until or _start_waiting(table, player)):
            return
    _play_alone(table, player)


def _others(table: Table, player: Player) -> QuerySet[Player]:
    """Who is connected and has no partner, but nobody who reported this player or was reported by them."""
    free = table.game.players.filter(partner=None, seen_at__gt=table.now - FRESH).exclude(connection="")
    reporters = Complaint.objects.filter(phrase__author=player).values("player")
    reported = player.complaints.exclude(phrase__author=None).values("phrase__author")
    return free.exclude(pk=player.pk).exclude(pk__in=reporters).exclude(pk__in=reported)


def _start_waiting(table: Table, player: Player) -> bool:
    if player.round_id is None:
        seconds = table.rules.lobby_seconds if round_choice.target_for(table, player) else 0
    else:
        busy = Q(round__ended_at=None) | Q(round__ended_at__gt=table.now - READING)
        # Once for each round of the other's, so that a slow player does not hold up every round.
        since = player.waited_at or player.consented_at
        others = _others(table, player).filter(busy, stopped=False, round__dealt_at__gt=since)
        in_sight = any(
            round_choice.target_for(table, player, other) and not round_choice.system_due_for(table, other)
            for other in map(table.player, others.values_list("id", flat=True)[:3])
        )
        seconds = FINISHING_SECONDS if in_sight else 0
    player.waits_until = table.after(seconds) if seconds else None
    return bool(seconds)


def _play_together(table: Table, first: Player, second: Player) -> bool:
    target = round_choice.target_for(table, first, second) if _may_play(table, first) else None
    if target:
        first.partner, second.partner = second, first
        speaker, listener = (first, second) if first.role == Role.SPEAKER else (second, first)
        rounds.begin(table, target, speaker=speaker, listener=listener)
    return target is not None


def _play_alone(table: Table, player: Player) -> None:
    if player.waits_until and player.round_id:
        player.waited_at = table.now
    target: GameTarget | None = round_choice.target_for(table, player)
    phrase = None
    if player.role == Role.LISTENER or target is None:
        phrase = round_choice.recording_for(table, player, [round_choice.PLAYERS, *table.rules.systems])
        if phrase is None and target and _may_warm_up(table, player):
            phrase = round_choice.reference_for(table, player, Phrase.Kind.FILLER)
    if phrase:
        rounds.begin(table, phrase.target, listener=player, phrase=phrase)
    elif target:
        rounds.begin(table, target, speaker=player)
    else:
        _wait_for_work(table, player)


def _may_warm_up(table: Table, player: Player) -> bool:
    """A reference adds nothing to the game, and uses up its target for this player.

    So of the rounds that are paid for it can only be the first, and only where targets are plentiful.
    """
    if player.finished_at:
        return True
    return not player.tries and table.game.targets.filter(open=True)[table.rules.rounds :].exists()


def _wait_for_work(table: Table, player: Player) -> None:
    """Keep back the code, for a limited time, while the rounds that others are playing may yet leave work."""
    until = player.waits_until if waits_for_work(player) else table.after(work_left.longest_wait(table))
    if until and until > table.now and not player.finished_at and work_left.may_get_work(table, player):
        player.stopped, player.waits_until = True, until
    else:
        _stop(table, player)


def stop_waiting(player: Player) -> None:
    """End a wait with neither a round nor the code, so that the player can ask again."""
    player.stopped &= not waits_for_work(player)
    player.waits_until = None
