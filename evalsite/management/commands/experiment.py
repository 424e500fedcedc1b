import json
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from analysis.messages import UserError, message_of
from evalsite.cli import commands
from evalsite.errors import InputError
from evalsite.experiments import files, folder, submit
from evalsite.experiments.display import summary_of
from evalsite.experiments.foreground import Outcome, check_workers, complete
from evalsite.experiments.progress import Progress, progress_of
from evalsite.experiments.recipes import RECIPES, SIZES, recipe_text
from evalsite.experiments.recipes.datasets import assumptions
from evalsite.inventory.experiments import replace
from evalsite.inventory.listing import experiments
from evalsite.jobs.foreground import add_job_options
from evalsite.plurals import counted


class Command(commands.ActionCommand):
    help = (
        "Train, generate, score, draw and draft all that one file describes, and repeat nothing that is done."
    )
    actions = {
        "new": "print a ready file for a paper",
        "run": "do what is missing, and write the tables and figures to a folder",
        "status": "where each step stands",
        "cancel": "stop its jobs; running it again resumes them",
        "list": "every experiment and where it stands",
    }

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        new, run = actions["new"], actions["run"]
        new.add_argument("paper", choices=list(RECIPES))
        new.add_argument("--dataset", dest="datasets", nargs="+", required=True, metavar="NAME")
        new.add_argument("--size", choices=list(SIZES), default="small", help="(default: %(default)s)")
        run.add_argument("file", type=Path)
        run.add_argument("--out", type=Path, metavar="DIR", help="the folder for the tables and figures")
        run.add_argument("--only", nargs="+", metavar="NAME", help="just these tables, figures or studies")
        run.add_argument("--workers", type=int, default=1, metavar="N", help="processes here (default: 1)")
        run.add_argument("--dry-run", action="store_true", help="check the file, and list what is missing")
        run.add_argument("--replace", action="store_true", help="delete models and systems that differ")
        run.add_argument("--yes", action="store_true", help="do not ask before deleting them")
        add_job_options(run)
        for name in ("status", "cancel"):
            actions[name].add_argument("name")
        for name in ("run", "status", "list"):
            actions[name].add_argument("--format", choices=["text", "json"], default="text")

    def new(self, paper: str, datasets: Sequence[str], size: str, **_: Any) -> str:
        text = recipe_text(paper, datasets, size)
        for line in assumptions(datasets):
            self.stderr.write(line)
        return text

    def run(
        self, file: Path, out: Path | None, queue: bool, workers: int, format: str, **options: Any
    ) -> str:
        if not (out or queue or options["dry_run"]):
            raise InputError("Give --out DIR, the folder for the tables and figures, or --queue.")
        check_workers(workers, queue=queue)
        now = _request(file, out, **options)
        if options["dry_run"]:
            outcome = Outcome(now, sum(not step.stored for step in now.steps))
            said = f"{_table(now)}\n{counted(outcome.jobs, 'job')} would be queued. Nothing was stored."
        else:
            outcome = complete(now, out, workers, queue=queue)
            said = _in_words(outcome, out)
        if format == "json":
            facts = {"jobs": outcome.jobs, "files": list(map(str, outcome.files))}
            return json.dumps(outcome.progress.facts() | facts, indent=2)
        return said

    def status(self, name: str, format: str, **_: Any) -> str:
        now = progress_of(submit.find_experiment(name))
        if format == "json":
            return json.dumps(now.facts(), indent=2)
        if now.problem:
            return f"The file of {name} no longer fits what is stored. {now.problem}"
        limit = f" Its latest run was limited to {', '.join(only)}." if (only := now.experiment.only) else ""
        return f"{_table(now)}\n{name}: {summary_of(now)}.{limit}"

    def cancel(self, name: str, **_: Any) -> str:
        if count := submit.cancel(submit.find_experiment(name)):
            return f"Cancelled {counted(count, 'job')}. `experiment run` resumes them."
        return f"{name} has no unfinished job."

    def list(self, format: str, **_: Any) -> str:
        return commands.listing(experiments(), format, "There are no experiments.")


def _request(
    file: Path, out: Path | None, *, only: list[str] | None, device: str, **options: Any
) -> Progress:
    ask = submit.preview if options["dry_run"] else submit.request
    try:
        text = files.read_text(file)
        name = files.parse(text).name
    except UserError as error:
        raise InputError(f"{file}: ", message_of(error)) from error
    if out:
        folder.check_folder(name, out)
    try:
        return ask(text, only or (), device)
    except submit.Conflicting as error:
        if not options["replace"]:
            raise
        conflicts = error.conflicts
    except UserError as error:
        raise InputError(f"{file}: ", message_of(error)) from error
    question = "\n".join([*map(str, conflicts), "These are deleted, which cannot be undone, and made again."])
    commands.confirm(question, options["yes"] or options["dry_run"])
    return replace(conflicts, text, only or (), device, dry_run=options["dry_run"])


def _in_words(outcome: Outcome, out: Path | None) -> str:
    now, name, jobs = outcome.progress, outcome.progress.experiment.name, counted(outcome.jobs, "job")
    if now.state != "done":
        return (
            f"Queued {jobs}. They run under `serve`, and those of models also under `worker`.\n"
            f"`experiment status {name}` follows them. Then `experiment run --out` writes the folder."
        )
    done = (
        f"Finished {name}, with {jobs}."
        if outcome.jobs
        else f"There was nothing to do: {name} is up to date."
    )
    lines = [done, *(f"{step.key}: {step.status}" for step in now.steps if step.kind == "draft")]
    return "\n".join(lines + [f"{out} has its {counted(len(outcome.files), 'file')}."] * bool(out))


def _table(now: Progress) -> str:
    rows = [(step.job.pk if step.job else "", step.title, step.state, step.status) for step in now.steps]
    return tabulate(rows, ["job", "step", "state", ""], maxcolwidths=[None, 55, None, 45]) if rows else ""
