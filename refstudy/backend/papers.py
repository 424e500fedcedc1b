"""Running experiments, and drawing figures of examples."""

from pathlib import Path
from typing import Any

from analysis.examples import ExampleFigure
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.system_names import expand_systems
from evalsite.reports.examples.choice import Choice
from evalsite.reports.examples.figure import make_examples
from refstudy.backend.caller import say, warn


def examples(dataset: str, systems: list[str], out: Path | None, **keys: Any) -> ExampleFigure:
    found, choice = find_dataset(dataset), Choice(**{k: v for k, v in keys.items() if v is not None})
    figure = make_examples(found, expand_systems(found, systems), choice)
    if missing := figure.counts["without_picture"]:
        warn(f"Targets whose picture is missing: {missing}. `fetch_pictures` downloads COCO's.")
    if out:
        with writing_to(out):
            say(f"Wrote {', '.join(each.name for each in figure.write(out))} to {out}.")
    return figure
