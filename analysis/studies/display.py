"""A report as a notebook shows it: what the terminal prints, its main figure, and the rest folded."""

from typing import TYPE_CHECKING

from analysis.formats import html
from analysis.studies.ranking import Ranking
from analysis.tables import Table

if TYPE_CHECKING:
    from analysis.studies.report import Report


def warnings_of(report: "Report") -> list[str]:
    """Give what must be read before the main table, which a report's other tables may add to."""
    main = [warning for table in report.shown_tables[:1] for warning in table.warnings]
    return list(dict.fromkeys([*report.summary.get("warnings", ()), *main]))


def report_html(report: "Report") -> str:
    warned, tables, charts = warnings_of(report), report.shown_tables, list(report.charts.values())
    noted = [note for table in tables[:1] for note in table.notes]
    blocks = [html.warnings(warned), *_verdicts(report), *map(html.table_block, tables[:1])]
    blocks.append(html.paragraphs((n for n in report.summary.get("notes", ()) if n not in noted), html.SMALL))
    blocks += [chart._repr_html_() for chart in charts[:1]]
    signature = report.summary.get("signature", "")
    blocks += [_folded(table, warned, signature) for table in tables[1:]]
    if sentences := report.sentences():
        blocks.append(html.folded("In plain words", html.paragraphs(sentences)))
    if charts[1:]:
        blocks.append(html.paragraphs([f"Figures in .charts: {', '.join(report.charts)}."], html.SMALL))
    return html.frame(*blocks, html.signature(signature))


def _verdicts(report: "Report") -> list[str]:
    summary = report.summary
    blocks = [html.paragraphs([(summary.get("sequential") or {}).get("description", "")])]
    for wave in report.waves:
        blocks += [html.paragraphs([wave.description]), *map(_ranking, wave.rankings)]
        blocks.append(html.paragraphs(wave.remarks))
    blocks.append(html.paragraphs([summary.get("pooling", ""), summary.get("verdict", "")]))
    return [*blocks, *map(_ranking, report.rankings)]


def _ranking(ranking: Ranking) -> str:
    header = ["Place", "System", ranking.measure.label, "95% interval", f"Clearly {ranking.measure.ahead_of}"]
    said = [*(each.verdict for each in ranking.said), *ranking.notes]
    return html.heading(ranking.title) + html.grid(header, ranking.standings, (1, 4)) + html.paragraphs(said)


def _folded(table: Table, warned: list[str], signature: str) -> str:
    own = html.warnings(each for each in table.warnings if each not in warned)
    signed = html.signature(table.signature) if table.signature != signature else ""
    return html.folded(f"{table.title} ({table.name})", own + html.table_block(table) + signed)
