"""Putting a breakdown together, as a report of its own."""

import hashlib
import json
import math
from dataclasses import dataclass

from analysis.studies.build import report_as_ruled
from analysis.studies.measures import Row
from analysis.studies.record import Record
from analysis.studies.report import Report, signed
from analysis.studies.subgroups.groups import PREFIX, chosen, groups_of, offered
from analysis.studies.subgroups.results import estimates_in, gaps_in
from analysis.studies.subgroups.sources import Source, of_study
from analysis.studies.subgroups.tables import estimates_table, gaps_table
from analysis.tables import Table, jsonable, signature, wrapped

EXPLORATORY = "EXPLORATORY: these comparisons were not planned. Confirm what they suggest in a further study."


@dataclass(frozen=True)
class Breakdown(Report):
    def to_text(self) -> str:
        """Print the warnings, both tables and the signature."""
        tables = [f"{table.title}\n{table.body()}" for table in self.shown_tables]
        said = "\n\n".join(["\n".join(map(wrapped, self.summary["warnings"])), *tables])
        return f"{said}\nSignature: {self.summary['signature']}"


def break_down(record: Record, column: str) -> Report:
    """Break a study's main measure down by a column. One that does not suit raises `ColumnError`."""
    return breakdown_of(report_as_ruled(record), of_study(record), column)


def breakdown_of(report: Report, source: Source, column: str) -> Report:
    """Break down the results that `report` gives as a whole, whose warnings and omissions hold here too."""
    names = list(source.targets.columns)
    kept = [name.removeprefix(PREFIX) for name in names if name.startswith(PREFIX)]
    choices = offered([name for name in names if not name.startswith(PREFIX)], kept)
    name, measure = chosen(column, choices), report.measures[0]
    groups = groups_of(name, source.targets[choices[name]], source.first)
    digest = hashlib.sha256(json.dumps(sorted(groups.of_target.items())).encode()).hexdigest()
    summary: Row = {
        "column": name,
        "measure": measure.name,
        "exploratory": True,
        "signature": f"{report.summary['signature']}|{signature({'by': name, 'groups': digest[:12]})}",
        "warnings": [*report.summary["warnings"], EXPLORATORY],
        "groups": groups.names,
        "binned": groups.is_binned,
        "estimates": [row for each in source.described for row in estimates_in(each, source.splits, groups)],
        "comparisons": [
            row for each in source.compared for row in gaps_in(each, source.splits, groups, measure)
        ],
    }
    splits, names = [*source.splits], groups.names
    summary["comparisons"].sort(
        key=lambda r: (r["wave"] or math.inf, splits.index(r["split"]), names.index(r["group"]))
    )
    has_waves, has_looks = bool(report.waves), bool(report.summary.get("sequential"))
    tables = [estimates_table(summary, measure, has_waves)]
    if summary["comparisons"]:
        tables.append(gaps_table(summary, measure, has_waves, has_looks))
    marks = summary["signature"], report.shown_tables[0].notes[-1:], summary["warnings"]
    return Breakdown(jsonable(summary), signed(tables, Table, *marks), measures=[measure])
