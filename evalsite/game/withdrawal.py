"""A player's leaving for good, at their own wish."""

import secrets

from django.db.models import F, QuerySet

from analysis.erasure import PLACEHOLDER
from evalsite.audit.log import record
from evalsite.corpus.models import HUMAN, Expression
from evalsite.corpus.withdrawal import (
    Losses,
    datasets_of,
    erase_expressions,
    erase_references,
    erased_from,
)
from evalsite.crowd.names import pseudonym
from evalsite.crowd.withdrawal import ACTOR, erase_frozen_copies, log_withdrawal
from evalsite.game import pairing, rounds
from evalsite.game.copies import references_by
from evalsite.game.exclusions import void_work
from evalsite.game.models import Complaint, Game, Phrase, Player, Round
from evalsite.game.system_copies import Search
from evalsite.game.tally import JUDGED
from evalsite.game.transaction import Table, seated
from evalsite.plurals import counted
from evalsite.storage.caches import forget_answers

LEFT = "Not erased, as they may be a withdrawn player's texts or somebody else's"
"""How the log begins its line on what an erasure could not prove."""


def withdraw(player: Player, erase: bool) -> None:
    """End their part and make their token useless. With `erase`, their texts, clicks and score go too.

    So do the copies of their texts in datasets, studies and other games. Partners keep their credit and
    points either way.
    """
    with seated(player.game_id) as table:
        leaver = table.player(player.pk)
        # Without a connection on record, their socket is closed at its server's next pulse.
        leaver.key, leaver.connection, leaver.withdrew = secrets.token_hex(32), "", True
        log_withdrawal(table.game.name, pseudonym(leaver.number, False), erase=erase)
        if erase:
            _erase_copies(table.game, leaver)
            _erase(table, leaver)
            forget_answers()
        pairing.dismiss(table, leaver)
        if erase:
            leaver.points = leaver.credits = leaver.tries = leaver.streak = 0
    player.refresh_from_db()


def _erase(table: Table, player: Player) -> None:
    player.erased, player.excluded, player.unconfirmed = True, False, False
    player.exclusions.all().delete()
    void_work(table, player)
    _take_out_of_play(table, player.phrases.all())
    player.phrases.update(text="", seconds=0, pasted=False, withheld=False)
    player.spoken.update(refused=0)
    player.spoken.exclude(spoken_at=None).update(started_at=F("spoken_at"))
    answered = player.heard.filter(outcome__in=JUDGED, phrase__isnull=False)
    answered.exclude(spoken_at=None).update(ended_at=F("spoken_at"))
    answered.update(click=None, points=0, outcome=Round.Outcome.ABANDONED, void=True)


def _take_out_of_play(table: Table, phrases: QuerySet[Phrase]) -> None:
    for key in Round.objects.filter(phrase__in=phrases, ended_at=None).values_list("id", flat=True):
        rounds.end(table, table.round(key), Round.Outcome.ABANDONED)
    Complaint.objects.filter(phrase__in=phrases).delete()


def _erase_copies(game: Game, player: Player) -> None:
    references, doubtful = references_by(player)
    search = Search(player, references)
    copies = search.proved()
    lost = erase_references(references)
    lost += erase_expressions(
        Expression.objects.filter(pk__in=[e.expression for e in copies if e.expression])
    )
    for dataset in datasets_of(lost):
        record(game.name, erased_from(dataset), ACTOR)
    erase_frozen_copies([*lost, *(each.lost for each in copies)])
    doubtful.update(each.holder for each in search.matches())
    if doubtful:
        places = ", ".join(f"{holder} ({count:,})" for holder, count in sorted(doubtful.items()))
        record(game.name, f"{LEFT}: {places}.", ACTOR)


def erase_recordings(game: Game, losses: Losses) -> bool:
    """Erase and withhold the lost texts, so that nobody hears them again. Their clicks still count."""
    copied = game.phrases.filter(author=None, erased=False, target__picture__in=losses.pictures)
    rows = copied.values_list("pk", "text", "system", "target__picture")
    lost = [
        key
        for key, text, system, picture in rows
        if losses.include(text, [game.label(system) or HUMAN], picture)
    ]
    if lost:
        with seated(game.pk) as table:
            phrases = game.phrases.filter(pk__in=lost)
            phrases.update(text=PLACEHOLDER, erased=True, withheld=True, open=False)
            _take_out_of_play(table, phrases)
            record(game.name, f"Erased {counted(len(lost), 'text')} of another game's player.", ACTOR)
    return bool(lost)
