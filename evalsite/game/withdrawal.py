"""A player's leaving for good, at their own wish."""

import secrets

from evalsite.caches import forget_answers
from evalsite.game import pairing, rounds
from evalsite.game.exclusions import void_work
from evalsite.game.models import Complaint, Player, Round
from evalsite.game.table import Table, seated
from evalsite.game.tally import JUDGED


def withdraw(player: Player, *, erase: bool) -> None:
    """End their part and make their token useless. With `erase`, their texts and clicks are deleted too.

    Partners keep their credit and points either way.
    """
    with seated(player.game_id) as table:
        leaver = table.player(player.pk)
        # Without a connection on record, their socket is closed at its server's next pulse.
        leaver.key, leaver.connection = secrets.token_hex(32), ""
        if erase:
            _erase(table, leaver)
            forget_answers()
        pairing.dismiss(table, leaver)
    player.refresh_from_db()


def _erase(table: Table, player: Player) -> None:
    player.erased = True
    void_work(table, player)
    for key in Round.objects.filter(phrase__author=player, ended_at=None).values_list("id", flat=True):
        rounds.end(table, table.round(key), Round.Outcome.ABANDONED)
    Complaint.objects.filter(phrase__author=player).delete()
    player.phrases.update(text="", seconds=0, pasted=False, withheld=False)
    player.heard.filter(outcome__in=JUDGED, phrase__isnull=False).update(
        click=None, outcome=Round.Outcome.ABANDONED, void=True
    )
