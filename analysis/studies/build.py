"""Making a study's report, whatever its task and its types of question."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from analysis.figures import Chart
from analysis.studies.common_tables import agreement_table, estimates_chart, led_by, signed_report
from analysis.studies.comparisons import compare_judgments
from analysis.studies.correlations import correlation_table, correlations
from analysis.studies.length import with_lengths
from analysis.studies.look_tables import looks_chart, looks_table
from analysis.studies.looks import sequential_of, warnings_on
from analysis.studies.measures import Row, Rows, Splits, by_system, coded, distinct, once
from analysis.studies.model_agreement import agreement_in, agreement_with_models, summary_of
from analysis.studies.questions.base import Question
from analysis.studies.ranking import rank
from analysis.studies.record import Record
from analysis.studies.report import Report
from analysis.studies.stopping import Stopping
from analysis.studies.task import TaskResults
from analysis.studies.waves.pairs import comparisons_over
from analysis.studies.waves.records import Waves
from analysis.studies.waves.report import extended_report
from analysis.tables import Table


def build_report(record: Record, **rules: Any) -> Report:
    """Work out a study's results. A rule other than the frozen one gives a labelled sensitivity check."""
    return report_as_ruled(record.under(**rules))


def report_as_ruled(record: Record) -> Report:
    """Work out the results under the rules that `Record.under` gave the record."""
    if not record.is_extended:
        return _report(record)
    waves = Waves(record)
    reports = {number: _report(each) for number, each in waves.records.items()}
    splits = _splits(waves.pooled, lambda split, _: comparisons_over(waves, reports, split))
    report = extended_report(waves, reports, splits, _parts(waves.pooled, splits))
    report.summary.update(summary_of(waves.pooled, splits))
    return with_lengths(report, waves.pooled.outputs, record.task.texts)


def _report(record: Record) -> Report:
    """Report a study that has one wave."""
    task, stopping, sequential = record.task, record.stopping, sequential_of(record)
    splits = _splits(record, lambda _, rows: _comparisons(task, rows, stopping))
    table, *parts = _parts(record, splits)
    summary = record.summary()
    summary["warnings"] += warnings_on(sequential)
    report = signed_report(
        summary | {"sequential": sequential, "splits": splits} | summary_of(record, splits),
        " ".join([*record.remarks(), record.omissions()]),
        [table, looks_table(sequential, task.main), *parts, looks_chart(sequential, task.main)],
        task.compared,
        has_verdicts=not stopping or stopping.look > 0,
    )
    return with_lengths(report, record.outputs, task.texts)


def _splits(record: Record, compare: Callable[[str, pd.DataFrame], list[Row]]) -> Splits:
    """Work out each split's results. `compare` makes its comparisons, from its name and its judgments."""
    task, splits = record.task, {}
    rows = task.judged(record)
    twice = task.judged(record.with_repeats()) if "repeat" in record.judgments else None
    for name in task.design["splits"]:
        own = _within(rows, name)
        splits[name] = _split(task, own, None if twice is None else _within(twice, name), compare(name, own))
        splits[name] |= agreement_in(record, own)
    return splits


def _comparisons(task: TaskResults, rows: pd.DataFrame, stopping: Stopping | None) -> list[Row]:
    comparisons = [
        pair
        for theirs, measures in task.by_share(rows, task.measures)
        for pair in compare_judgments(theirs, measures, task.design["systems"], task.quorum, stopping)
    ]
    main = task.main.name
    return sorted(comparisons, key=lambda pair: pair["measure"] != main)


def _within(rows: pd.DataFrame, split: str) -> pd.DataFrame:
    return rows[rows["split"] == split]


def _parts(record: Record, splits: Splits) -> list[Table | Chart | None]:
    """Make the tables and figures, each led by the main measure's."""
    task = record.task
    asked = _question_parts(splits, task.questions)
    common = [each[0] for each in asked if isinstance(each[0], Table)]
    if "repeat" in record.judgments or task.design["judgments"] > 1:
        names = [each.name for each in task.questions if each.has_alpha]
        common.append(agreement_table(splits, [task.vote.name, *names]))
    parts = list(task.parts(splits, record, common))
    if task.main != task.measures[0] and isinstance(parts[0], Table):
        parts[:1] = [
            led_by(parts[0], splits, task.main, task.measures[0]),
            estimates_chart(splits, task.main),
        ]
    parts.append(correlation_table(splits, [task.vote, *task.rated], record))
    parts.append(agreement_with_models(splits, record))
    return [*parts, *(part for each in asked for part in each[1:])]


def _question_parts(splits: Splits, questions: list[Question]) -> list[Sequence[Table | Chart]]:
    by_type = defaultdict[type[Question], list[Question]](list)
    for question in questions:
        by_type[type(question)].append(question)
    return [kind.parts(splits, theirs) for kind, theirs in by_type.items()]


def _split(task: TaskResults, rows: pd.DataFrame, twice: pd.DataFrame | None, comparisons: list[Row]) -> Row:
    """Work out one split's results. `twice` has the stimuli with a repeat, where the design has repeats."""
    first, main, names = task.measures[0], task.main, task.design["systems"]
    own, asked = _by_system(task, rows)
    estimates = task.estimates(rows, first, own)
    ranked = estimates if main == first else task.estimates(rows, main, asked if task.follows(main) else own)
    agreed = (own, asked) if twice is None else _by_system(task, twice)

    def system(name: str) -> Row:
        ratings = {q.name: q.describe((asked if q.follows else own)[name]) for q in task.questions}
        found = task.system(own[name], estimates[name], ratings) | {"ratings": ratings}
        return found | _agreement(task, agreed[0][name], agreed[1][name])

    return {
        "n": task.voted(rows)["stimulus"].nunique(),
        "ranking": rank(ranked, comparisons, main, by_value=task.is_relative and main == first),
        "systems": {name: system(name) for name in names},
        "comparisons": comparisons,
        **_agreement(task, *_pooled(task, rows if twice is None else twice)),
        **task.breakdowns(rows),
        "correlations": [row for each in task.correlated(rows) for row in correlations(*each)],
    }


def _columns(task: TaskResults) -> set[str]:
    columns = {name for each in [task.vote, *task.measures] for name in (each.column, each.votes) if name}
    return columns | {task.seconds, *task.needs, *(name for q in task.questions for name in q.meanings)}


def _by_system(task: TaskResults, rows: pd.DataFrame) -> tuple[dict[str, Rows], dict[str, Rows]]:
    """Give each system's judgments, and those of them that the questions followed."""
    own, asked = by_system(task.voted(rows), _columns(task), task.design["systems"]), task.asked(rows)
    return own, own if asked is rows else by_system(asked, _columns(task), task.design["systems"])


def _pooled(task: TaskResults, rows: pd.DataFrame) -> tuple[Rows, Rows]:
    """Give the same of all systems together, with each judgment once."""
    own, asked = once(coded(task.voted(rows), _columns(task))), task.asked(rows)
    return own, own if asked is rows else once(coded(asked, _columns(task)))


def _agreement(task: TaskResults, own: Rows, asked: Rows) -> Row:
    alphas = {task.vote.name: task.alpha(own)}
    for each in task.questions:
        alphas |= each.alphas(asked if each.follows else own)
    rests_on_some = (task.rates_some or task.is_relative) and task.design["judgments"] > 1
    if not task.design.get("repeated_share") and not rests_on_some:
        return {"alpha": alphas}
    rated = {"rated": distinct(asked["stimulus"])} if task.rates_some else {}
    return {"alpha": alphas, "alpha_n": {"n": distinct(own["stimulus"])} | rated}
