"""What pages outside the Pay tab show of payments."""

from collections.abc import Iterable
from typing import Any

from django import template

from evalsite.audit.models import Action
from evalsite.crowd.models import Subject
from evalsite.recruiting import log_names, totals

register = template.Library()


@register.inclusion_tag("console/studies/spent.html")
def spending_tiles(subject: Subject) -> dict[str, Any]:
    """Show what each posting has cost and, where there are several, their names and their total."""
    parts = [totals.spent_on(each) for each in subject.postings.order_by("id")]
    return {"tiles": [*totals.totals_of(parts), *parts]}


@register.filter
def with_pseudonyms(actions: Iterable[Action]) -> list[tuple[Action, str]]:
    return log_names.texts_of(actions)
