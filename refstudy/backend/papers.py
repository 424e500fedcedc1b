"""Running experiments, and drawing figures of examples."""

from pathlib import Path
from typing import Any

import pandas as pd

from analysis.examples import ExampleFigure
from analysis.messages import Remedy, UserError, message_of
from analysis.studies.report import Report
from analysis.tables import Table
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.system_names import expand_systems
from evalsite.errors import InputError
from evalsite.experiments import files, foreground, submit
from evalsite.experiments.display import summary_of
from evalsite.experiments.folder import stored_results
from evalsite.experiments.progress import Progress
from evalsite.experiments.recipes import recipe_text
from evalsite.experiments.recipes.datasets import assumptions
from evalsite.plurals import counted
from evalsite.reports.examples.choice import choice_of
from evalsite.reports.examples.figure import make_examples
from refstudy.backend.caller import say, warn


def new_experiment(paper: str, datasets: list[str], size: str) -> str:
    text = recipe_text(paper, datasets, size)
    for each in assumptions(datasets):
        warn(each)
    return text


def run_experiment(file: Path, out: Path | None, only: list[str] | None, dry_run: bool, **how: Any) -> Report:
    try:
        files.parse(text := files.read_text(file))
    except UserError as error:
        raise InputError(f"{file}: ", message_of(error)) from error
    try:
        if dry_run:
            return _steps(submit.preview(text, only or (), how["device"]), "Nothing was stored or started.")
        now, jobs, written = foreground.run(text, out, only=only or (), **how)
    except submit.Conflicting as error:
        # Only the command deletes trained models, since it can ask first.
        said = [part for part in message_of(error).parts if not isinstance(part, Remedy)]
        raise InputError(*said, "`experiment run --replace` deletes them and makes them again.") from error
    if now.state != "done":
        say(f"Queued {counted(jobs, 'job')}. They run under `serve`, and those of models under `worker` too.")
        return _steps(now, "The same call without `queue` follows the jobs, and gives the results.")
    name = now.experiment.name
    lines = [f"Finished {name}." if jobs else f"There was nothing to do: {name} is up to date."]
    lines += [f"{step.key}: {step.status}" for step in now.steps if step.kind == "draft"]
    say("\n".join(lines + [f"{out} has its {counted(len(written), 'file')}."] * bool(out)))
    return stored_results(now.experiment) or Report({}, {})


def _steps(now: Progress, note: str) -> Report:
    """Give where an experiment stands, in place of its results."""
    facts = now.facts()
    data = pd.DataFrame(facts["steps"], columns=["title", "state", "status", "job"]).astype({"job": "Int64"})
    shown = data.drop(columns="job").astype(str).set_axis(["Step", "State", "Status"], axis=1)
    title = f"{now.experiment.name}: {summary_of(now)}"
    return Report(facts, {"steps": Table("steps", title, data, shown, 3, [note])})


def examples(dataset: str, systems: list[str], out: Path | None, **keys: Any) -> ExampleFigure:
    found, gap = find_dataset(dataset), keys["gap"]
    choice = choice_of(keys | {"gap": {True: "", False: None}.get(gap, gap)})
    figure = make_examples(found, expand_systems(found, systems), choice)
    if missing := figure.counts["without_picture"]:
        warn(f"Targets whose picture is missing: {missing}. `fetch_pictures` downloads COCO's.")
    if out:
        with writing_to(out):
            say(f"Wrote {', '.join(each.name for each in figure.write(out))} to {out}.")
    return figure
