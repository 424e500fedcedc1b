"""Writing an analysis of attributes to a folder."""

from pathlib import Path

from analysis.attributes.report import Analysis
from analysis.attributes.tagger import ATTRIBUTES, Tagger
from analysis.attributes.word_file import to_toml
from analysis.spreadsheet import write_csv


def write_analysis(analysis: Analysis, tagger: Tagger, folder: Path) -> list[Path]:
    """Write the tables, figures, summary, tags and word lists, and list the files."""
    summary, tags, words = folder / "analysis.json", folder / "tags.csv", folder / "words_used.toml"
    paths = analysis.write(summary, optional=["dice_comparisons", "number_by_count", "by_person"])
    words.write_text(to_toml(tagger), encoding="utf-8")
    said = analysis.expressions
    found = {name: ["; ".join(each.words(name)) for each in said["tags"]] for name in ATTRIBUTES}
    write_csv(said[["system", "ref_id", "image_id", "category", "text"]].assign(**found), tags)
    return [summary, tags, words, *paths]
