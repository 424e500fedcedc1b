"""Reported expressions.

One is withheld until a researcher restores it. A system's never is: its failures would vanish with it.
Nor is a check, or a few careless players could leave none for the others.
"""

from typing import Any

from django.db.models import Count, Q

from analysis.messages import Remedy
from evalsite.crowd.names import pseudonym
from evalsite.errors import InputError
from evalsite.game import pairing, rounds
from evalsite.game.models import Complaint, Game, Phrase, Player, Round
from evalsite.game.tally import tally
from evalsite.game.transaction import Table, seated

WITHHELD_KINDS = (Phrase.Kind.PLAYER, Phrase.Kind.FILLER, Phrase.Kind.PRACTICE)


def report(table: Table, listener: Player, round: Round) -> None:
    phrase = round.phrase
    if phrase is None or not Complaint.objects.get_or_create(player=listener, phrase=phrase)[1]:
        return
    # After closing, results are fixed: the report is only listed.
    if table.game.state != Game.State.CLOSED and phrase.kind in WITHHELD_KINDS:
        phrase.withheld = True
        phrase.save(update_fields=["withheld"])
    if round.ended_at or listener.round_id != round.pk:
        tally(table.rules, round.target_id)
    else:
        rounds.end(table, round, Round.Outcome.REPORTED)
    if phrase.author_id and listener.partner_id == phrase.author_id:
        if (running := table.round_of(listener)) and not running.ended_at:
            rounds.end(table, running, Round.Outcome.ABANDONED)
        pairing.part(table, listener, "partner-left")


def apply_late_reports(table: Table) -> None:
    """Withhold the expressions that were reported while the game was closed."""
    standing = Complaint.objects.filter(dismissed_at=None).values("phrase")
    for phrase in table.game.phrases.filter(pk__in=standing, withheld=False, kind__in=WITHHELD_KINDS):
        phrase.withheld = True
        phrase.save(update_fields=["withheld"])
        tally(table.rules, phrase.target_id)


def reported_in(game: Game) -> list[dict[str, Any]]:
    standing = Count("complaints", filter=Q(complaints__dismissed_at=None))
    phrases = game.phrases.exclude(complaints=None).annotate(reports=standing).filter(reports__gt=0)
    return [
        {
            "id": phrase.pk,
            "by": pseudonym(phrase.author.number, False)
            if phrase.author
            else game.label(phrase.system) or "reference",
            "reports": phrase.reports,
            "withheld": phrase.withheld,
            "text": phrase.text,
        }
        for phrase in phrases.select_related("author").order_by("id")
    ]


def restore(game: Game, key: int) -> Phrase:
    with seated(game.pk) as table:
        if key not in [row["id"] for row in reported_in(game)]:
            raise InputError(
                f"No expression {key} is reported in {game.name!r}.", Remedy(" `game reports` lists them.")
            )
        phrase = game.phrases.get(pk=key)
        phrase.complaints.filter(dismissed_at=None).update(dismissed_at=table.now)
        phrase.withheld = False
        phrase.save(update_fields=["withheld"])
        tally(table.rules, phrase.target_id)
    return phrase
