"""Making a study's report, whatever its task and its types of question."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from analysis.figures import Chart
from analysis.studies.common_tables import agreement_table, signed_report
from analysis.studies.comparisons import compare_judgments
from analysis.studies.correlations import correlation_table, correlations
from analysis.studies.measures import Row, Rows, Splits, by_system, coded, once
from analysis.studies.questions.base import Question
from analysis.studies.ranking import estimate_of, rank
from analysis.studies.record import Record
from analysis.studies.report import Report
from analysis.studies.task import TaskResults
from analysis.tables import Table


def build_report(record: Record, **rules: Any) -> Report:
    """Work out a study's results. A rule other than the frozen one gives a labelled sensitivity check."""
    return report_as_ruled(record.under(**rules))


def report_as_ruled(record: Record) -> Report:
    """Work out the results under the rules that `Record.under` gave the record."""
    task = record.task
    rows = task.judged(record)
    splits = {name: _split(task, rows[rows["split"] == name]) for name in task.design["splits"]}
    asked = _question_parts(splits, task.questions)
    common = [each[0] for each in asked if isinstance(each[0], Table)]
    common.append(agreement_table(splits, [task.vote.name, *(each.name for each in task.questions)]))
    parts = [
        *task.parts(splits, record, common),
        correlation_table(splits, [task.vote, *task.rated], record),
        *(part for each in asked for part in each[1:]),
    ]
    summary = record.summary() | {"splits": splits}
    return signed_report(summary, record.omissions(), parts, [*task.measures, *task.rated])


def _question_parts(splits: Splits, questions: list[Question]) -> list[Sequence[Table | Chart]]:
    by_type = defaultdict[type[Question], list[Question]](list)
    for question in questions:
        by_type[type(question)].append(question)
    return [kind.parts(splits, theirs) for kind, theirs in by_type.items()]


def _split(task: TaskResults, rows: pd.DataFrame) -> Row:
    main, names, rule = task.measures[0], task.design["systems"], task.quorum
    columns = {each.column for each in [task.vote, *task.measures]} | {main.votes or main.column}
    columns |= {task.seconds, *task.needs, *(question.column for question in task.questions)}
    own = by_system(rows, columns, names)
    estimates = {name: estimate_of(own[name], main, rule) for name in names}
    comparisons = compare_judgments(rows, [*task.measures, *task.rated], names, rule)

    def alphas(within: Rows) -> dict[str, float]:
        return {task.vote.name: task.alpha(within)} | {q.name: q.alpha(within) for q in task.questions}

    def system(name: str) -> Row:
        ratings = {question.name: question.describe(own[name]) for question in task.questions}
        found = task.system(own[name], estimates[name], ratings)
        return found | {"ratings": ratings, "alpha": alphas(own[name])}

    return {
        "n": rows["stimulus"].nunique(),
        "ranking": rank(estimates, comparisons, main),
        "systems": {name: system(name) for name in names},
        "comparisons": comparisons,
        "alpha": alphas(once(coded(rows, columns))),
        **task.breakdowns(rows),
        "correlations": correlations(rows, [task.vote, *task.rated]),
    }
