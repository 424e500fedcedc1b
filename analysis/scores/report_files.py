"""A report of automatic scores as a folder."""

import json
from itertools import product
from pathlib import Path

from analysis.figures import FORMATS as PICTURE_FORMATS
from analysis.figures import Chart, tradeoff, write_charts
from analysis.formats import FORMATS as TABLE_FORMATS
from analysis.formats import write_tables
from analysis.scores.report import ScoreReport
from analysis.spreadsheet import write_csv

FIGURE = "score_tradeoff"


def write_scores(report: ScoreReport, folder: Path) -> list[Path]:
    # Not every report has these, and an earlier run's would pass for this one's.
    for name, format in product(("score_comparisons", "score_classical_tests"), TABLE_FORMATS):
        (folder / "tables" / f"{name}.{format}").unlink(missing_ok=True)
    for format in PICTURE_FORMATS:
        (folder / "figures" / f"{FIGURE}.{format}").unlink(missing_ok=True)
    paths = write_tables(report.tables.values(), folder / "tables")
    if chart := score_chart(report):
        paths += write_charts([chart], folder / "figures")
    summary, items = folder / "scores.json", folder / "item_scores.csv"
    summary.write_text(json.dumps(report.summary, indent=2, allow_nan=False), encoding="utf-8")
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
    return tradeoff(
        points[["split", "system", "decoder", *names.values(), "n"]],
        name=FIGURE,
        title=f"Quality against diversity on {report.summary['dataset']}",
        quality_label="Mean CIDEr",
        diversity_label="Self-CIDEr",
        notes=[*table.warnings, "Bars are 95% intervals.", report.summary["notes"][0]],
        signature=table.signature,
    )
