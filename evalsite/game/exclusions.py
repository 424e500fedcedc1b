"""Deciding whose play counts. Texts, clicks, points and codes are never touched."""

from django.db.models import Q, QuerySet

from evalsite.game import pairing, points
from evalsite.game.models import Exclusion, Game, Phrase, Player, Round
from evalsite.game.tally import JUDGED, tally
from evalsite.game.transaction import Table, seated
from evalsite.storage.rows import put


def exclude_player(player: Player, reason: str) -> int:
    """Stop counting a player's work and reopen its places. Returns how many texts and answers it was."""
    with seated(player.game_id) as table:
        return exclude(table, table.player(player.pk), reason)


def exclude(table: Table, player: Player, reason: str) -> int:
    Exclusion.objects.create(player=player, reason=reason)
    player.excluded = True
    voided = void_work(table, player)
    pairing.dismiss(table, player)
    points.finish(table, player)
    return voided


def void_work(table: Table, player: Player) -> int:
    work = [rows.filter(void=False) for rows in _work_of(player)]
    targets = {target for rows in work for target in rows.values_list("target", flat=True)}
    voided = sum(rows.update(void=True) for rows in work)
    for target in targets:
        tally(table.rules, target)
    return voided


def reinstate_player(player: Player) -> int:
    """Count a player's work again. Returns how many expressions and answers that is: those that still fit."""
    with seated(player.game_id) as table:
        player = table.player(player.pk)
        player.excluded, player.stopped = False, table.game.state == Game.State.CLOSED
        table.touch(player)
        return sum(_put_back(table, row) for rows in _work_of(player) for row in rows.filter(void=True))


def _work_of(player: Player) -> tuple[QuerySet[Phrase], QuerySet[Round]]:
    """What they said, and the rounds that they decided by listening or by saying nothing."""
    theirs = Q(listener=player, phrase__isnull=False) | Q(speaker=player, phrase=None)
    decided = Round.objects.filter(theirs, outcome__in=JUDGED, target__reserved=False)
    return player.phrases.order_by("id"), decided.exclude(phrase__kind=Phrase.Kind.FILLER).order_by("id")


def _put_back(table: Table, row: Phrase | Round) -> bool:
    put(type(row), row.pk, void=False)
    if tally(table.rules, row.target_id):
        return True
    put(type(row), row.pk, void=True)
    tally(table.rules, row.target_id)
    return False
