"""Each pair of systems over all waves: a wave's verdict if it rests on one, and otherwise an estimate."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations

from analysis.replication.agreement import Gap, change_between
from analysis.studies.comparisons import as_estimates, compare_judgments
from analysis.studies.measures import Row
from analysis.studies.report import Report
from analysis.studies.waves.records import ONE_WAVE, Waves

Reports = Mapping[int, Report]
"""Each wave's own, by number."""


def comparisons_over(waves: Waves, reports: Reports, split: str) -> list[Row]:
    """Give a split's `comparisons`, each with its `basis` and its `waves`."""
    task, found = waves.whole.task, list[Row]()
    for pair in combinations(waves.whole.systems, 2):
        basis = waves.basis(pair, [split])
        if basis.kind == ONE_WAVE:
            rows = [_with_nan(row) for row in _of_pair(reports[basis.waves[0]], split, pair)]
        else:
            shares = task.by_share(waves.judged_at(basis.places), task.measures)
            rows = as_estimates([row for own in shares for row in compare_judgments(*own, pair, task.quorum)])
        found += [row | {"basis": basis.kind, "waves": basis.waves} for row in rows]
    order = [measure.name for measure in task.compared]
    return sorted(found, key=lambda row: order.index(row["measure"]))


def _of_pair(report: Report, split: str, pair: tuple[str, str]) -> list[Row]:
    """Give a pair's comparisons, the main measure's first. Every wave has its systems in the same order."""
    return [row for row in report.summary["splits"][split]["comparisons"] if (row["a"], row["b"]) == pair]


def _with_nan(row: Row) -> Row:
    return {key: math.nan if value is None else value for key, value in row.items()}


def replication_by(number: int, reports: Reports) -> Iterator[Row]:
    """Hold each pair's gap on the main measure in this wave against that in the first wave that tested it."""
    summary = reports[number].summary
    for split, results in summary["splits"].items():
        own = [row for row in results["comparisons"] if row["measure"] == summary["measure"]]
        for row in own:
            tested = {
                wave: theirs[0]
                for wave, report in reports.items()
                if (theirs := _of_pair(report, split, (row["a"], row["b"]))) and theirs[0]["p"] is not None
            }
            if number in tested and (first := min(tested)) < number:
                change = change_between(Gap.of(tested[first]), Gap.of(row), len(own))
                named = {"split": split} | {key: row[key] for key in ("measure", "a", "b")}
                gaps = {"earlier_gap": tested[first]["difference"], "gap": row["difference"]}
                yield named | {"earlier_wave": first} | gaps | change._asdict()
