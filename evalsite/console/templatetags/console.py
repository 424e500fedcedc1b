"""The tags and filters of the console's templates, for parts that one area's pages take from another."""

import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse

from analysis.messages import on_page
from analysis.power.assumptions import settled_by, targets_in
from evalsite.audit.models import Action
from evalsite.corpus.models import Dataset
from evalsite.corpus.withdrawal import erased_from
from evalsite.crowd.models import Subject
from evalsite.jobs.models import TrainedModel
from evalsite.jobs.withdrawal import datasets_with_erasures, remains_of, trained_on_erased
from evalsite.recruiting import log_names, totals

register = template.Library()
register.filter("on_page", on_page)


@register.simple_tag
def subject_tabs(subject: Subject, is_researcher: bool) -> list[tuple[str, str]]:
    overview, workers, pay, write_up = (
        reverse(route, args=[subject.name]) for route in ("overview", "workers", "pay", "write-up")
    )
    has_replies = is_researcher and not subject.design.keys().isdisjoint({"questionnaire", "comment"})
    return [
        ("Overview", overview),
        ("Workers", workers),
        *[("Questionnaire", reverse("questionnaire", args=[subject.name]))] * has_replies,
        ("Pay", pay),
        ("Results", subject.report_address),
        ("Write-up", write_up),
    ]


@register.inclusion_tag("console/data/outcome.html")
def import_outcome(outcome: str) -> dict[str, Any]:
    """Set apart the tables and the warnings in an import's outcome, which a job stores as printed text."""
    summary, *warnings = outcome.split("\n\nWarning: ")
    # A table starts with the line above its rule of dashes.
    words, *tables = re.split(r"\n(?=.*\n-+  -[- ]*\n)", summary)
    return {"words": words, "tables": [_printed_table(each) for each in tables], "warnings": warnings}


def _printed_table(text: str) -> dict[str, Any]:
    """Give the cells of the table that a text starts with, and the sentences that follow it."""
    head, rule, *lines = text.split("\n")
    columns = [slice(*found.span()) for found in re.finditer("-+", rule)]
    # A row is as long as the rule, and is blank between the columns.
    rows = list(takewhile(re.compile(rule.replace("-", ".")).fullmatch, lines))
    head_cells, *cells = ([line[column].strip() for column in columns] for line in (head, *rows))
    return {"head": head_cells, "rows": cells, "after": "\n".join(lines[len(rows) :])}


@register.inclusion_tag("console/studies/spent.html")
def spending_tiles(subject: Subject) -> dict[str, Any]:
    """Show what each posting has cost and, where there are several, their names and their total."""
    parts = [totals.spent_on(each) for each in subject.postings.order_by("id")]
    return {"tiles": [*totals.totals_of(parts), *parts]}


@register.filter
def with_pseudonyms(actions: Iterable[Action]) -> list[tuple[Action, str]]:
    return log_names.texts_of(actions)


@register.inclusion_tag("console/planner/card.html")
def plan_for(design: Mapping[str, Any]) -> dict[str, Any]:
    from analysis.power import sentences
    from analysis.power.outlook import outlook

    if not design or not (found := outlook(design)):
        return {}
    assumed, size, needed = found
    return {
        "gap": sentences.the_gap(assumed),
        "wanted": sentences.stated(assumed.power),
        "size": size and sentences.targets_of(assumed, size.targets),
        "power": size and sentences.chance(size.power),
        "smallest": size and sentences.points(assumed, size.smallest_gap).capitalize(),
        "too_small": size and size.power < assumed.power,
        "needed": sentences.count(needed),
        "splits": assumed.splits,
        "query": urlencode(settled_by(design) | {"targets": targets_in(design) or ""}),
    }


@register.simple_tag
def erasures_in(dataset: Dataset) -> str:
    return " ".join([lost, *remains_of(dataset)]) if (lost := erased_from(dataset)) else ""


@register.simple_tag
def erased_sources(model: TrainedModel) -> list[Dataset]:
    """List the datasets that have lost references which the model learnt from."""
    return [dataset for dataset in datasets_with_erasures() if model in trained_on_erased(dataset)]
