"""Training, generating, scoring and analysing."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from analysis.attributes.report import Analysis
from analysis.messages import Option
from analysis.scores.registry import optional_metrics
from analysis.scores.report import ScoreReport
from analysis.scores.report_files import score_chart, write_scores
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.lookup import find_dataset, require
from evalsite.corpus.withdrawal import erased_from
from evalsite.errors import InputError
from evalsite.jobs.foreground import see_through
from evalsite.jobs.requested import Listening, generate_system, score_named
from evalsite.jobs.speakers.registry import every_registered, parameters_of
from evalsite.jobs.submit_training import ask_training
from evalsite.reports.named_analysis import analyse_named
from generators.settings import Settings
from refstudy.backend.caller import say, warn


def metrics_for(slow_metrics: bool) -> tuple[str, ...]:
    """Name the optional metrics that are to run."""
    return tuple(each.name for each in optional_metrics() if slow_metrics)


def train(dataset: str, model: str, settings: dict[str, Any], **how: Any) -> None:
    for name in settings:
        require("setting", name, Settings.model_fields)
    say(see_through(ask_training(dataset, model, settings, **how), how["queue"]))


def generate(dataset: str, model: str, split: str, system: str, options: dict[str, Any], **how: Any) -> None:
    if how["sweep"] and how["decoder"] is not None:
        raise InputError("Give either ", Option("decoder"), " or ", Option("sweep"), ".")
    for name in options:
        require("option of a speaker", name, parameters_of(every_registered()))
    flags: dict[str, Any] = {name: str(value) for name, value in options.items()}
    say(generate_system(dataset, model, split, system, say, **how, **flags))


def score(
    dataset: str, systems: list[str], split: str, slow_metrics: bool, out: Path | None, **how: Any
) -> ScoreReport:
    if not systems:
        raise InputError("Name at least one system to score.")
    report = score_named(dataset, systems, split, metrics_for(slow_metrics), Listening(**how), say)
    assert isinstance(report, ScoreReport), "It is text only for a job that is queued or not started."
    for warning in filter(None, [erased_from(find_dataset(dataset)), *report.summary["warnings"]]):
        warn(warning)
    if out:
        with writing_to(out):
            say(f"Wrote {len(write_scores(report, out))} files to {out}.")
    return replace(report, charts={chart.name: chart}) if (chart := score_chart(report)) else report


def analyse(
    dataset: str, systems: list[str] | None, split: str | None, words: Path | None, out: Path | None
) -> Analysis:
    analysis = analyse_named(dataset, systems or [], split, words, out, say)
    for warning in analysis.summary["warnings"]:
        warn(warning)
    return analysis
