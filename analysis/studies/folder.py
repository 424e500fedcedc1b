"""A study as one folder: its data, design, tables and figures."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from analysis import __version__
from analysis.figures import write_charts
from analysis.formats import write_tables
from analysis.spreadsheet import read_csv, write_csv
from analysis.studies import questionnaire
from analysis.studies.build import build_report
from analysis.studies.dictionary import README, explain
from analysis.studies.record import Record
from analysis.studies.report import Report
from analysis.tasks import results_of

FORMAT = 1
"""Rises only with a change that an older reader would misread."""


def write_folder(
    record: Record, uncounted: pd.DataFrame, folder: Path, *, workers: pd.DataFrame | None = None
) -> None:
    files = data_files(record, uncounted, workers)
    last = "| `study.json`"
    readme = README.replace(last, questionnaire.README_ROW + last) if questionnaire.FILE in files else README
    write_export(folder, build_report(record), files, ("study.json", record.study), readme)


def data_files(
    record: Record, uncounted: pd.DataFrame, workers: pd.DataFrame | None
) -> dict[str, pd.DataFrame]:
    judgments = record.judgments.assign(**record.task.derived(record.judgments), **record.marks())
    files = {"judgments.csv": judgments, "stimuli.csv": record.stimuli, "uncounted.csv": uncounted}
    if workers is not None:
        files["workers.csv"] = workers
    task = record.task
    rows = [
        (name, column, *explain(column, task)) for name, frame in files.items() for column in frame.columns
    ]
    if "questionnaire" in record.study["design"]:
        files[questionnaire.FILE] = questionnaire.table_of(record.study)
        rows += [(questionnaire.FILE, column, *about) for column, about in questionnaire.COLUMNS.items()]
    meanings = pd.DataFrame(rows, columns=["file", "column", "type", "meaning"])
    return files | {"dictionary.csv": meanings.assign(simulated=record.study["simulated"])}


def json_files(report: Report, facts: tuple[str, dict[str, Any]]) -> dict[str, str]:
    stamp = {"format": FORMAT, "version": __version__, "signature": report.summary["signature"]}
    return {
        facts[0]: json.dumps(stamp | facts[1] | stamp, indent=2, ensure_ascii=False) + "\n",
        "report.json": json.dumps(report.summary, indent=2, ensure_ascii=False) + "\n",
    }


def write_export(
    folder: Path,
    report: Report,
    files: Mapping[str, pd.DataFrame],
    facts: tuple[str, dict[str, Any]],
    readme: str,
) -> None:
    """Write any kind of export. `facts` is the name and content of the file that holds the design."""
    signature, warnings = report.summary["signature"], report.summary["warnings"]
    texts = json_files(report, facts) | {
        "README.md": readme.format(signature=signature, warnings="".join(f"**{w}**\n\n" for w in warnings)),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in files.items():
        write_csv(frame, folder / name)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    write_tables(report.tables.values(), folder / "tables")
    write_charts(report.charts.values(), folder / "figures")


def read_folder(folder: Path | str) -> Record:
    """Read what `refstudy export` wrote. Only study.json, stimuli.csv and judgments.csv are needed."""
    folder = Path(folder)
    study = read_facts(folder / "study.json")
    task = results_of(study["design"])
    stimuli, judgments = (
        read_typed(folder / name, lambda column: explain(column, task)[0])
        for name in ("stimuli.csv", "judgments.csv")
    )
    return Record(study, stimuli, judgments)


def read_facts(path: Path) -> dict[str, Any]:
    """Read the file that holds the design of any kind of export."""
    facts: dict[str, Any] = json.loads(path.read_bytes())
    if facts["format"] > FORMAT:
        raise ValueError(f"{path.parent} was written by Refstudy {facts['version']}. Upgrade to read it.")
    return facts


def read_typed(path: Path, type_of: Callable[[str], str]) -> pd.DataFrame:
    """Read an export's CSV file, in which each column is text, integer, number or true/false."""
    cells = read_csv(path)
    for column in cells.columns:
        kind = type_of(column)
        if kind == "true/false":
            cells[column] = [cell.lower() == "true" for cell in cells[column]]
        elif kind != "text":
            numbers = pd.Series([float(cell or "nan") for cell in cells[column]], dtype=float)
            cells[column] = (
                numbers.astype("Int64" if numbers.hasnans else "int64") if kind == "integer" else numbers
            )
    return cells
