"""Scores kept on disk until their data change, as a page's files are asked of several processes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from django.db.models import Count, Max

from analysis.scores.report import ScoreReport
from analysis.scores.report_files import score_chart
from evalsite.corpus.models import Dataset, Expression
from evalsite.errors import InputError
from evalsite.reports.system_scores import score_systems
from evalsite.storage.caches import SCORES, key_of

QUICK_EXPRESSIONS = 100_000


def quick_scores(dataset: Dataset, names: Sequence[str], split: str, meteor: bool) -> ScoreReport | None:
    """None if they are not kept, and would take more than seconds."""
    key, expressions = _state(dataset, names, split, meteor)
    report: ScoreReport | None = SCORES.get(key)
    if report is None and not meteor and expressions <= QUICK_EXPRESSIONS:
        return keep_scores(dataset, names, split, meteor)
    return report


def keep_scores(
    dataset: Dataset,
    names: Sequence[str],
    split: str,
    meteor: bool,
    progress: Callable[[], object] = lambda: None,
) -> ScoreReport:
    key, _ = _state(dataset, names, split, meteor)
    with SCORES.filling() as keep:
        report = score_systems(dataset.name, names, split, meteor, progress)
        # Kept without the METEOR that was asked for, they would hide it even once it works.
        if meteor and all(found["meteor"] is None for found in report.summary["systems"].values()):
            raise InputError(report.summary["notes"][-1])
        if chart := score_chart(report):
            report = replace(report, charts={chart.name: chart})
        keep(key, report)
    return report


def _state(dataset: Dataset, names: Sequence[str], split: str, meteor: bool) -> tuple[str, int]:
    """A key that changes with whatever the scores rest on, and the number of expressions."""
    systems = list(dataset.systems.filter(name__in=names).order_by("pk").values_list("pk", "origin"))
    outputs = Expression.objects.filter(system__in=[key for key, _ in systems], target__split=split)
    found = outputs.aggregate(count=Count("pk"), last=Max("pk"))
    state = [dataset.name, dataset.created_at, dataset.fingerprint, list(names), split, meteor]
    return key_of([state, systems, found]), found["count"]
