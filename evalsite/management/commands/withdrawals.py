from typing import Any

from django.db.models import Count, Q

from evalsite.audit.models import Action
from evalsite.cli import commands
from evalsite.corpus.withdrawal import erased_from
from evalsite.crowd.withdrawal import ACTOR
from evalsite.game.models import Player
from evalsite.game.withdrawal import LEFT
from evalsite.jobs.withdrawal import datasets_with_erasures, remains_of
from evalsite.studies.models import Worker
from evalsite.withdrawals.cleanup import unfinished

ELSEWHERE = "Earlier backups and exports are unchanged. Delete them as your consent text promises."


class Command(commands.Command):
    help = "Say who has withdrawn, what was erased for them, and what could not be."

    def handle(self, **_: Any) -> str:
        rows = [
            {"study or game": name, "withdrew": withdrew, "with erasure": erased}
            for kind, subject in ((Worker, "study__name"), (Player, "game__name"))
            for name, withdrew, erased in kind.objects.filter(withdrew=True)
            .values_list(subject)
            .annotate(Count("pk"), gone=Count("pk", filter=Q(erased=True)))
            .order_by(subject)
        ]
        lines = [commands.listing(rows, "text", "Nobody has withdrawn."), ""]
        for dataset in datasets_with_erasures():
            lines += [erased_from(dataset), *remains_of(dataset)]
        left = Action.objects.filter(actor=ACTOR, text__startswith=LEFT).order_by("pk")
        lines += [f"{each.at:%Y-%m-%d}, {each.subject}: {each.text}" for each in left]
        lines += [f"Still to come: {step}." for step in unfinished()]
        return "\n".join([*lines, ELSEWHERE * bool(rows)]).strip()
