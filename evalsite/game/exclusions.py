"""Deciding whose play counts. Texts, clicks, points and codes are never touched."""

from django.db.models import Q, QuerySet

from evalsite.audit.log import record
from evalsite.corpus.lookup import require
from evalsite.crowd.names import pseudonym
from evalsite.errors import InputError
from evalsite.game import pairing, points
from evalsite.game.models import Exclusion, Game, Phrase, Player, Round
from evalsite.game.tally import JUDGED, tally
from evalsite.game.transaction import Table, seated
from evalsite.storage.rows import put


def exclude_player(game_name: str, name: str, reason: str) -> int:
    """Stop counting a player's work and reopen its places. Returns how many texts and answers it was."""
    if not reason.strip():
        raise InputError("An exclusion needs a reason.")
    game, key = _find_player(game_name, name)
    with seated(game) as table:
        if table.player(key).erased:
            raise InputError(f"{name} withdrew and had their work erased, so there is nothing to exclude.")
        if table.player(key).excluded:
            raise InputError(f"{name} is excluded already. To give another reason, reinstate them first.")
        record(game_name, f"Excluded {name}: {reason.strip()}")
        return exclude(table, table.player(key), reason.strip())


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


def reinstate_player(game_name: str, name: str) -> int:
    """Revoke an exclusion. Returns how many expressions and answers count again: those that still fit."""
    game, key = _find_player(game_name, name)
    with seated(game) as table:
        player = table.player(key)
        if not player.excluded:
            raise InputError(f"{name} is not excluded.")
        record(game_name, f"Reinstated {name}.")
        player.exclusions.filter(revoked_at=None).update(revoked_at=table.now)
        player.excluded, player.stopped = False, table.game.state == Game.State.CLOSED
        table.touch(player)
        return sum(_put_back(table, row) for rows in _work_of(player) for row in rows.filter(void=True))


def exclusions_of(game: Game) -> dict[str, str]:
    """The reason for each exclusion in force, by player."""
    rows = Exclusion.objects.filter(player__game=game, revoked_at=None).order_by("player__number")
    return {pseudonym(n, False): reason for n, reason in rows.values_list("player__number", "reason")}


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


def _find_player(game_name: str, name: str) -> tuple[int, int]:
    games = dict(Game.objects.values_list("name", "id"))
    require("game", game_name, games)
    for key, number in Player.objects.filter(game=games[game_name]).values_list("id", "number"):
        if pseudonym(number, False) == name:
            return games[game_name], key
    raise InputError(f"There is no player {name!r} in {game_name!r}. `game players` lists them.")
