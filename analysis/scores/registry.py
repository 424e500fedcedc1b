"""The automatic metrics by name, in the order of their columns. Each is imported on first use."""

from collections.abc import Collection, Mapping
from pkgutil import resolve_name

from analysis.scores.metric import Metric

METRICS = {
    "bleu1": "analysis.scores.bleu.Bleu1",
    "cider": "analysis.scores.cider_d.CiderD",
    "meteor": "analysis.scores.meteor.MeteorScore",
    "self_cider": "analysis.scores.diversity.SelfCider",
}


def metric_named(name: str) -> type[Metric]:
    metric: type[Metric] = resolve_name(METRICS[name])
    return metric


def all_metrics() -> list[type[Metric]]:
    return [metric_named(name) for name in METRICS]


def optional_metrics() -> list[type[Metric]]:
    """List the metrics that run only on request. Commands and pages make a switch for each."""
    return [metric for metric in all_metrics() if metric.needs]


def switched_on(switches: Mapping[str, object]) -> tuple[str, ...]:
    """Name the optional metrics that a command's options, a form or a job's arguments ask for."""
    return tuple(metric.name for metric in optional_metrics() if switches.get(metric.name))


def signature_parts(optional: Collection[str]) -> dict[str, str]:
    """Give the metrics' part of the signature of scores, with these optional metrics run."""
    parts = {key: value for each in all_metrics() if not each.needs for key, value in each.signature.items()}
    parts["frequencies"] = "scored-references"
    for each in optional_metrics():
        parts |= each.signature if each.name in optional else dict.fromkeys(each.signature, "none")
    return parts
