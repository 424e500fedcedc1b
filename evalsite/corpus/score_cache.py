"""Scores kept on disk until their data change, as a page's files are asked of several processes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from django.db.models import Count, Max

from analysis.messages import Message
from analysis.scores.registry import METRICS, signature_parts
from analysis.scores.report import ScoreReport
from analysis.scores.report_files import score_chart
from evalsite.corpus.expression_scores import state_of_scorers
from evalsite.corpus.models import Dataset, Expression, Scorer
from evalsite.corpus.system_scores import score_systems
from evalsite.errors import InputError
from evalsite.storage.caches import SCORES, key_of

QUICK_EXPRESSIONS = 100_000


def quick_scores(
    dataset: Dataset,
    names: Sequence[str],
    split: str,
    optional: tuple[str, ...],
    listener: Scorer | None = None,
) -> ScoreReport | None:
    """Give the scores if they are kept or take only seconds, and otherwise None."""
    key, expressions = _state(dataset, names, split, optional, listener)
    report: ScoreReport | None = SCORES.get(key)
    if report is None and not optional and expressions <= QUICK_EXPRESSIONS:
        return keep_scores(dataset, names, split, optional, listener=listener)
    return report


def keep_scores(
    dataset: Dataset,
    names: Sequence[str],
    split: str,
    optional: tuple[str, ...],
    progress: Callable[[], object] = lambda: None,
    listener: Scorer | None = None,
) -> ScoreReport:
    """Score the systems, however long that takes, and keep the report."""
    key, _ = _state(dataset, names, split, optional, listener)
    with SCORES.filling() as keep:
        report = score_systems(dataset.name, names, split, optional, progress, listener)
        # Kept without a metric that was asked for, they would hide it even once it works.
        if report.failures:
            raise InputError(Message(" ").join(report.failures.values()))
        if chart := score_chart(report):
            report = replace(report, charts={chart.name: chart})
        keep(key, report)
    return report


def _state(
    dataset: Dataset, names: Sequence[str], split: str, optional: tuple[str, ...], listener: Scorer | None
) -> tuple[str, int]:
    """Make a key that changes with whatever the scores rest on, and count the expressions."""
    systems = list(dataset.systems.filter(name__in=names).order_by("pk").values_list("pk", "name", "origin"))
    outputs = Expression.objects.filter(system__in=[key for key, *_ in systems], target__split=split)
    found = outputs.aggregate(count=Count("pk"), last=Max("pk"))
    state = [dataset.name, dataset.created_at, dataset.fingerprint, list(names), split, optional]
    state += [listener and listener.key, state_of_scorers(dataset)]
    return key_of([state, systems, found, METRICS, signature_parts(optional)]), found["count"]
