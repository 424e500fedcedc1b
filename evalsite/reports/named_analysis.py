"""Analysing attributes as a command or the library asks for it: by names, and perhaps into a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

from analysis.attributes import Tagger
from analysis.attributes.folder import write_analysis
from analysis.attributes.report import Analysis
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.system_names import expand_systems
from evalsite.reports.attributes import analysis_of, read_words
from evalsite.reports.sources import find_source


def analyse_named(
    name: str,
    systems: Sequence[str],
    split: str | None,
    words: Path | None,
    out: Path | None,
    say: Callable[[str], object],
) -> Analysis:
    """Analyse the dataset or the game of this name. `words` is a file of the user's own word lists."""
    tagger = read_words(Path(words)) if words else Tagger()
    source = find_source(name)
    systems = expand_systems(source.dataset, systems)
    say(f"Analysing the {source.row._meta.verbose_name} {name} ...")
    analysis = analysis_of(source, systems, split, tagger)
    if out:
        say("Drawing the figures ...")
        with writing_to(out):
            paths = write_analysis(analysis, tagger, Path(out))
        say(f"Wrote {len(paths)} files to {out}.")
    return analysis
