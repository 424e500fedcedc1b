"""An analysis as a folder."""

import json
from pathlib import Path

from analysis.attributes.report import Analysis
from analysis.attributes.tagger import Tagger
from analysis.attributes.tags import ATTRIBUTES
from analysis.attributes.word_file import to_toml
from analysis.figures import write_charts
from analysis.formats import write_tables
from analysis.spreadsheet import write_csv

SOMETIMES = ("dice_comparisons", "number_by_count", "by_person")


def write_analysis(analysis: Analysis, tagger: Tagger, folder: Path) -> list[Path]:
    # An earlier run's would pass for this one's.
    for name in SOMETIMES:
        for path in [*folder.glob(f"tables/{name}.*"), *folder.glob(f"figures/{name}.*")]:
            path.unlink()
    paths = write_tables(analysis.tables.values(), folder / "tables")
    paths += write_charts(analysis.charts.values(), folder / "figures")
    summary, tags, words = folder / "analysis.json", folder / "tags.csv", folder / "words_used.toml"
    summary.write_text(json.dumps(analysis.summary, indent=2, allow_nan=False), encoding="utf-8")
    words.write_text(to_toml(tagger), encoding="utf-8")
    said = analysis.expressions
    found = {name: ["; ".join(each.words(name)) for each in said["tags"]] for name in ATTRIBUTES}
    write_csv(said[["system", "ref_id", "image_id", "category", "text"]].assign(**found), tags)
    return [summary, tags, words, *paths]
