"""Running experiments, and drawing figures of examples."""

from pathlib import Path
from typing import Any

from analysis.examples import ExampleFigure
from analysis.messages import Remedy, UserError, message_of
from analysis.studies.report import Report
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.system_names import expand_systems
from evalsite.errors import InputError
from evalsite.experiments import files, foreground
from evalsite.experiments.folder import stored_results
from evalsite.experiments.recipes import recipe_text
from evalsite.experiments.submit import Conflicting
from evalsite.plurals import counted
from evalsite.reports.examples.choice import Choice
from evalsite.reports.examples.figure import make_examples
from refstudy.backend.caller import say, warn


def new_experiment(paper: str, datasets: list[str], size: str) -> str:
    return recipe_text(paper, datasets, size)


def run_experiment(file: Path, out: Path | None, only: list[str] | None, **how: Any) -> Report:
    try:
        files.parse(text := files.read_text(file))
    except UserError as error:
        raise InputError(f"{file}: ", message_of(error)) from error
    try:
        now, jobs, written = foreground.run(text, out, only=only or (), **how)
    except Conflicting as error:
        # Only the command deletes trained models, since it can ask first.
        said = [part for part in message_of(error).parts if not isinstance(part, Remedy)]
        raise InputError(*said, "`experiment run --replace` deletes them and makes them again.") from error
    name = now.experiment.name
    lines = [f"Finished {name}." if jobs else f"There was nothing to do: {name} is up to date."]
    lines += [f"{step.key}: {step.status}" for step in now.steps if step.kind == "draft"]
    say("\n".join(lines + [f"{out} has its {counted(len(written), 'file')}."] * bool(out)))
    return stored_results(now.experiment) or Report({}, {})


def examples(dataset: str, systems: list[str], out: Path | None, **keys: Any) -> ExampleFigure:
    found, choice = find_dataset(dataset), Choice(**{k: v for k, v in keys.items() if v is not None})
    figure = make_examples(found, expand_systems(found, systems), choice)
    if missing := figure.counts["without_picture"]:
        warn(f"Targets whose picture is missing: {missing}. `fetch_pictures` downloads COCO's.")
    if out:
        with writing_to(out):
            say(f"Wrote {', '.join(each.name for each in figure.write(out))} to {out}.")
    return figure
