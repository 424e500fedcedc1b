"""Putting an extended study's report together, from its waves' own reports and its pooled results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from analysis.figures import Chart
from analysis.studies.findings import Finding, is_interim
from analysis.studies.measures import Measure, Row, Splits
from analysis.studies.ranking import Ranking, ranking_table, rankings_of
from analysis.studies.report import Report, Wave, signed
from analysis.studies.waves import tables, wording
from analysis.studies.waves.pairs import Reports, replication_by
from analysis.studies.waves.records import ONE_WAVE, Waves
from analysis.tables import Table, jsonable, wrapped

SHOWN = ("results", "comparisons", "looks")
"""The tables of each wave that pages and the terminal show. An export has them all."""
OWN_KEYS = ("signature", "warnings", "notes", "counts", "left_out", "splits")
AHEAD = "Only a pair that rests on one wave can differ clearly, by that wave's verdict."
ORDER = "The order follows the gaps between pairs, which need not be that of the figures."
WHOLE_STUDY = "Counts of workers are the whole study's."


@dataclass(frozen=True)
class ExtendedReport(Report):
    def to_brief_text(self) -> str:
        """Print the warnings, each wave's verdicts, and then the pooled estimates and the main table."""
        main = self.shown_tables[0]
        parts = ["\n".join(map(wrapped, main.warnings))]
        for wave in self.waves:
            parts += [wrapped(wave.description), *(each.to_text() for each in wave.rankings)]
            parts.append("\n".join(wrapped(each, "  ") for each in wave.remarks))
        parts += [wrapped(self.summary["pooling"]), *(each.to_text() for each in self.rankings)]
        parts.append(f"{main.title}\n{main.body()}\nSignature: {main.signature}")
        return "\n\n".join(filter(None, parts))

    def sentences(self) -> list[str]:
        findings = chain(*(wave.report.findings for wave in self.waves), self.findings)
        return list(dict.fromkeys(each.sentence for each in findings))


def extended_report(
    waves: Waves, reports: Reports, splits: Splits, parts: Sequence[Table | Chart | None]
) -> Report:
    """Join the waves' `reports` with the pooled `splits` and the `parts` that were made of those."""
    whole, measures = waves.whole, waves.whole.task.compared
    each_wave = [_wave(waves, reports, number) for number in reports]
    for split, results in splits.items():
        for system, found in results["systems"].items():
            found["waves"] = waves.behind(split, system)
    summary = _summary(waves, each_wave, splits)
    findings = list(_findings(splits, reports, measures))
    rankings = rankings_of(splits, measures[0], [])
    main, *others = (replace(p, title=f"{p.title}, pooled over waves") for p in parts if isinstance(p, Table))
    notes = [summary["pooling"], *waves.pooled.remarks(), whole.omissions(waves.left_out)]
    marks = summary["signature"], notes, summary["warnings"]
    first = [tables.with_waves(main, splits), tables.comparison_table(splits, measures)]
    rest = [tables.replication_table(each_wave, measures[0]), *others, _ranking_table(rankings)]
    own_tables = {table.name: table for wave in each_wave for table in _tables_of(wave)}
    charts = signed([tables.waves_chart(each_wave, splits, measures[0]), *parts], Chart, *marks)
    return ExtendedReport(
        jsonable(summary),
        signed(first, Table, *marks) | own_tables | signed(rest, Table, *marks),
        charts=charts | {chart.name: chart for wave in each_wave for chart in _charts_of(wave)},
        findings=findings,
        rankings=[_as_estimates(each, splits[each.split], findings) for each in rankings],
        measures=measures,
        waves=each_wave,
    )


def _added(waves: Waves, number: int) -> Row | None:
    return waves.whole.study["waves"][number - 2] if number > 1 else None


def _wave(waves: Waves, reports: Reports, number: int) -> Wave:
    report, added = reports[number], _added(waves, number)
    summary = report.summary
    replication = list(replication_by(number, reports)) if added and not added["systems"] else []
    is_open = is_interim(summary["warnings"])
    remarks = wording.replication_in_words(replication, report.measures[0], is_interim=is_open)
    if not summary["counts"]["fully_judged"]:
        remarks.append("None of its stimuli is fully judged.")
    elif is_open:
        remarks.append("This wave is interim: its results will change as further judgments come.")
    return Wave(number, report, wording.description(waves.records[number], added), remarks, replication)


def _summary(waves: Waves, each_wave: Sequence[Wave], splits: Splits) -> dict[str, Any]:
    whole, own = waves.whole, {each.number: each.report.summary for each in each_wave}
    later = [f"Wave {number}: {note}" for number in own if number > 1 for note in own[number]["notes"]]
    extended = f"After results were seen, the study was extended by {wording.named([*own][1:])}."
    return whole.summary() | {
        "warnings": wording.warnings_of(whole, {number: own[number]["warnings"] for number in own}),
        "notes": [*whole.study["notes"], extended, *later],
        "counts": waves.counts,
        "left_out": waves.left_out,
        "sequential": own[1]["sequential"],
        "pooling": wording.pooling_note(whole),
        "waves": [_about(waves, each) for each in each_wave],
        "splits": splits,
        "measure": own[1]["measure"],
    }


def _about(waves: Waves, wave: Wave) -> Row:
    record, added, summary = waves.records[wave.number], _added(waves, wave.number), wave.report.summary
    return {
        "wave": wave.number,
        "description": wave.description,
        "systems": record.design["systems"],
        "new_systems": added["systems"] if added else record.design["systems"],
        "interim": is_interim(summary["warnings"]),
        "replication": wave.replication,
    } | {key: summary[key] for key in OWN_KEYS}


def _pair(row: Row) -> frozenset[str]:
    return frozenset((row["a"], row["b"]))


def _findings(splits: Splits, reports: Reports, measures: Sequence[Measure]) -> Iterator[Finding]:
    """Yield a wave's own finding for a pair that rests on it alone, and an estimate for any other."""
    known = {measure.name: measure for measure in measures}
    verdicts = {
        (number, each.split, each.measure.name, frozenset((each.ahead, each.behind))): each
        for number, report in reports.items()
        for each in report.findings
    }
    for split, results in splits.items():
        for row in results["comparisons"]:
            if row["basis"] != ONE_WAVE:
                is_open = any(is_interim(reports[number].summary["warnings"]) for number in row["waves"])
                yield wording.estimate_of(split, row, known[row["measure"]], is_interim=is_open)
            elif own := verdicts.get((row["waves"][0], split, row["measure"], _pair(row))):
                yield own


def _as_estimates(ranking: Ranking, results: Row, findings: Sequence[Finding]) -> Ranking:
    """Show a pooled ranking with no verdict, and with the estimated gaps of those nearest its top."""
    places = {row["system"]: place for place, row in enumerate(ranking.rows)}
    estimated = {_pair(row) for row in results["comparisons"] if row["basis"] != ONE_WAVE}
    gaps = [
        each
        for each in findings
        if (each.split, each.measure) == (ranking.split, ranking.measure)
        and frozenset((each.ahead, each.behind)) in estimated
    ]
    gaps.sort(key=lambda each: sorted([places[each.ahead], places[each.behind]], reverse=True))
    is_mixed = len({tuple(found["waves"]) for found in results["systems"].values() if found["waves"]}) > 1
    remarks = [f"{wording.CROWDS} {ORDER}"] * is_mixed
    if (more := len(gaps) - wording.MOST_SENTENCES) > 0:
        remarks.append(f"Further estimated gaps, in the table of comparisons: {more:,}.")
    standings = [each._replace(ahead_of="") for each in ranking.standings]
    shown = gaps[: wording.MOST_SENTENCES]
    return ranking._replace(standings=standings, is_uneven=False, gaps=shown, remarks=remarks)


def _ranking_table(rankings: Sequence[Ranking]) -> Table:
    table = ranking_table(rankings)
    return replace(table, title=f"{table.title}, pooled over waves", notes=[AHEAD, *table.notes])


def _tables_of(wave: Wave) -> Iterator[Table]:
    counts_workers = any(key in wave.report.summary for key in ("screening", "withdrawals"))
    for name, table in wave.report.tables.items():
        notes = [*table.notes, *[WHOLE_STUDY] * counts_workers]
        yield wave.labelled(replace(table, notes=notes, export_only=name not in SHOWN))


def _charts_of(wave: Wave) -> Iterator[Chart]:
    """Yield a wave's main figure, and that of its looks."""
    charts = enumerate(wave.report.charts.values())
    return (wave.labelled(chart) for place, chart in charts if place == 0 or chart.name in SHOWN)
