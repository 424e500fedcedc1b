import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus import system_names
from evalsite.corpus.export_folder import writing_to


class Command(commands.Command):
    help = "Show which attributes and words people use to refer, and systems beside them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET", help="or a game, for its verified expressions")
        parser.add_argument("systems", metavar="SYSTEM", nargs="*", help=system_names.HELP)
        parser.add_argument("--split", metavar="S", help="default: all of them")
        parser.add_argument(
            "--words", type=Path, metavar="FILE", help="your word lists; start from words_used.toml of --out"
        )
        parser.add_argument("--format", choices=["text", "json"], default="text")
        parser.add_argument(
            "--out", type=Path, metavar="DIR", help="also write tables, figures, all tags and the word lists"
        )

    def handle(self, *, dataset: str, systems: list[str], split: str | None, **options: Any) -> str:
        from analysis.attributes import Tagger
        from analysis.attributes.folder import write_analysis
        from evalsite.reports.attributes import analysis_of, read_words
        from evalsite.reports.sources import find_source

        tagger = read_words(Path(options["words"])) if options["words"] else Tagger()
        source = find_source(dataset)
        systems = system_names.expand_systems(source.dataset, systems)
        self.stderr.write(f"Analysing the {source.row._meta.verbose_name} {dataset} ...", str)
        analysis = analysis_of(source, systems, split, tagger)
        for line in analysis.summary["warnings"] + analysis.summary["notes"]:
            self.stderr.write(line, str)
        if out := options["out"]:
            self.stderr.write("Drawing the figures ...", str)
            with writing_to(out):
                paths = write_analysis(analysis, tagger, Path(out))
            self.stderr.write(f"Wrote {len(paths)} files to {out}.", str)
        if options["format"] == "text":
            return analysis.to_text()
        return json.dumps(analysis.summary, indent=2, allow_nan=False)
