"""A report of automatic scores as a folder."""

from dataclasses import replace
from pathlib import Path

from analysis.figures import Chart, tradeoff
from analysis.scores.report import ScoreReport
from analysis.spreadsheet import write_csv

FIGURE = "score_tradeoff"


def write_scores(report: ScoreReport, folder: Path) -> list[Path]:
    """Write the tables, the figure, the summary and every target's scores, and list the files."""
    summary, items = folder / "scores.json", folder / "item_scores.csv"
    charts = {FIGURE: chart} if (chart := score_chart(report)) else {}
    paths = replace(report, charts=charts).write(
        summary, ["score_comparisons", "score_classical_tests", FIGURE]
    )
    write_csv(report.items, items)
    return [summary, items, *paths]


def score_chart(report: ScoreReport) -> Chart | None:
    table = report.tables["scores"]
    points = table.data.dropna(subset=["cider", "self_cider"])
    if points.empty:
        return None
    axes = {"cider": "quality", "self_cider": "diversity"}
    names = {old + end: new + end for old, new in axes.items() for end in ("", "_low", "_high")}
    points = points.rename(columns=names).assign(decoder=points["decoder"].fillna(""))
    chart = tradeoff(
        points[["split", "system", "decoder", *names.values(), "n"]],
        name=FIGURE,
        title=f"Quality against diversity on {report.summary['dataset']}",
        quality_label="Mean CIDEr",
        diversity_label="Self-CIDEr",
        notes=[*table.warnings, "Bars are 95% intervals.", report.summary["notes"][0]],
    )
    return replace(chart, signature=table.signature)
