"""Imported judgments as one folder: data, tables and figures."""

import json
from pathlib import Path

import pandas as pd

from analysis.imported.record import Imported
from analysis.imported.report import build_report
from analysis.studies.folder import read_facts, read_typed, write_export

README = """# Imported judgments

{warnings}Signature: `{signature}`

| Path | What it holds |
|---|---|
| `judgments.csv` | a row for each judgment that counts |
| `dictionary.csv` | the meaning of each of its columns |
| `import.json` | the scales, the counts and what was left out |
| `report.json` | every result, unrounded |
| `tables/` | each table as CSV, XLSX, Markdown and LaTeX |
| `figures/` | each figure as PDF, SVG and PNG |

In CSV files, text that a spreadsheet would run as a formula has an apostrophe in front.
"""
MEANINGS = {
    "source": "Always IMPORTED: the judgment was collected elsewhere.",
    "study": "The name that the judgments were imported under.",
    "simulated": "True if programs, not people, made them.",
    "after_last_look": "Always False. It marks a study that could stop early, where plain tests are void.",
    "picture": "The picture that the item is in.",
    "split": "The group that is reported apart.",
    "item": "What systems are compared on.",
    "system": "Whose output was judged.",
    "stimulus": "A number for one output for one item. Systems that shared it each have its rows.",
    "worker": "A pseudonym, which holds within this import only.",
    "boxes": "The boxes drawn, as a JSON list of [x, y, width, height].",
}
OF_CHOICES = {
    "system": "The system that was shown first.",
    "opponent": "The system that was shown second.",
    "stimulus": "A number for one pair of outputs for one item.",
    "worker": f"{MEANINGS['worker']} Empty for a tie of identical texts, which nobody judged.",
    "preference": "1 if the first system was the better, 0 if the second was, and 0.5 for a tie.",
    "length_lead": "The first text's length in words, minus the second's.",
}


def write_folder(record: Imported, folder: Path) -> None:
    about = {"source": "IMPORTED", "study": record.name, "simulated": record.simulated}
    if record.had_looks:
        about["after_last_look"] = False
    rows = record.as_stored()
    judgments = pd.DataFrame(about, index=rows.index).join(rows)
    meanings = MEANINGS | {
        m.column: f"{m.label}, from {m.scale[0]} to {m.scale[1]}. Empty if not given."
        for m in record.measures
    }
    meanings |= OF_CHOICES if record.has_choices else {}
    dictionary = pd.DataFrame({"column": judgments.columns, "meaning": judgments.columns.map(meanings)})
    files = {"judgments.csv": judgments, "dictionary.csv": dictionary}
    facts = {"name": record.name, "digest": record.digest} | record.facts
    write_export(folder, build_report(record), files, ("import.json", facts), README)


def read_folder(folder: Path) -> Imported:
    """Read what `refstudy export` wrote of imported judgments."""
    facts = read_facts(folder / "import.json")
    record = Imported(facts["name"], facts["digest"], facts, [])
    names = {measure.name: measure.column for measure in record.measures}
    types = dict.fromkeys([*names.values(), "length_lead"], "number") | {"stimulus": "integer"}
    rows = read_typed(folder / "judgments.csv", lambda column: types.get(column, "text"))
    for row in rows.to_dict("records"):
        cells = {str(column): cell for column, cell in row.items()}
        cells |= {"worker": row["worker"] or None, "boxes": json.loads(row.get("boxes") or "null")}
        record.judgments.append(cells | {"ratings": {name: row[column] for name, column in names.items()}})
    return record
