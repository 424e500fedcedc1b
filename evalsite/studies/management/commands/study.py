import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from evalsite.errors import InputError
from evalsite.studies import exclusions, lifecycle
from evalsite.studies.models import Study
from evalsite.studies.progress import assignments_of, progress_of
from evalsite.studies.studyfile import read_study_file
from evalsite.terminal import add_actions, listing

ACTIONS = {
    "create": "check a study file, store it as a draft and say what it needs",
    "open": "freeze a draft or resume a paused study, and print the join link",
    "pause": "let nobody new in; those at work can finish",
    "close": "stop collecting",
    "status": "say how far the study has got",
    "workers": "list the assignments with their completion codes",
    "exclude": "stop counting a worker's answers, and reopen their slots",
    "reinstate": "revoke an exclusion",
}


class Command(BaseCommand):
    help = "Create and run a study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = add_actions(parser, ACTIONS)
        actions["create"].add_argument("file", type=Path)
        for name in ACTIONS.keys() - {"create"}:
            actions[name].add_argument("name")
        actions["open"].add_argument("--reopen", action="store_true", help="even if it has been closed")
        for name in ("status", "workers"):
            actions[name].add_argument("--format", choices=["text", "json"], default="text")
        for name in ("exclude", "reinstate"):
            actions[name].add_argument("worker", help="as `study workers` lists them, such as w0007")
        actions["exclude"].add_argument("--reason", required=True)

    def handle(self, *, action: str, **options: Any) -> str:
        output: str = getattr(self, action)(**options)
        return output

    def create(self, file: Path, **_: Any) -> str:
        try:
            plan = lifecycle.create_study(read_study_file(file))
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
        design = plan.design
        shared = len(plan.drawn) * len(design.systems) - plan.stimuli
        needs = [
            (len(plan.drawn), "targets", f"{design.targets:,} from each of: {', '.join(design.splits)}"),
            (plan.stimuli, "stimuli", f"{shared:,} saved where systems wrote the same text"),
            (plan.judgments, "judgments", f"{design.judgments} a stimulus"),
            (
                plan.workers,
                "distinct workers",
                f"at least; {plan.assignments:,} assignments of up to {design.batch}",
            ),
        ]
        lines = [f"{count:>8,} {what} ({detail})" for count, what, detail in needs]
        notes = [f"Note: {note}" for note in plan.notes]
        return "\n".join([f"Created the draft {design.name!r}. It needs:", *lines, *notes])

    def open(self, name: str, reopen: bool, **_: Any) -> str:
        study = lifecycle.open_study(name, reopen=reopen)
        return f"{_summary(study)}\nWhile `serve` is running, workers join at:\n{lifecycle.join_link(study)}"

    def pause(self, name: str, **_: Any) -> str:
        return _summary(lifecycle.pause_study(name))

    def close(self, name: str, **_: Any) -> str:
        return _summary(lifecycle.close_study(name))

    def status(self, name: str, format: str, **_: Any) -> str:
        study = lifecycle.find_study(name)
        link = lifecycle.join_link(study) if study.state == Study.State.OPEN else None
        if format == "json":
            progress = progress_of(study)
            facts = {"name": name, "state": study.state, "simulated": study.simulated, "link": link}
            return json.dumps(facts | asdict(progress) | {"free": progress.free}, indent=2)
        return _summary(study) + (f"\nJoin link: {link}" if link else "")

    def workers(self, name: str, format: str, **_: Any) -> str:
        return listing(assignments_of(lifecycle.find_study(name)), format, "Nobody has joined yet.")

    def exclude(self, name: str, worker: str, reason: str, **_: Any) -> str:
        lost = exclusions.exclude_worker(name, worker, reason)
        study = lifecycle.find_study(name)
        refill = " `study open --reopen` refills the slots." if study.state == Study.State.CLOSED else ""
        return f"{worker} is excluded: {lost:,} judgments no longer count.{refill}\n{_summary(study)}"

    def reinstate(self, name: str, worker: str, **_: Any) -> str:
        counted = exclusions.reinstate_worker(name, worker)
        summary = _summary(lifecycle.find_study(name))
        return f"{worker} is reinstated: {counted:,} answers had a free slot and count again.\n{summary}"


def _summary(study: Study) -> str:
    if study.state == Study.State.DRAFT:
        return f"The study {study.name!r} is a draft."
    made = progress_of(study)
    return (
        f"The study {study.name!r} is {study.state}{' (SIMULATED workers)' if study.simulated else ''}.\n"
        f"Judgments: {made.filled:,} of {made.slots:,} ({made.leased:,} slots leased, {made.free:,} free)\n"
        f"Stimuli fully judged: {made.fully_judged:,} of {made.stimuli:,}\n"
        f"Workers: {made.workers:,} ({made.excluded:,} excluded)"
    )
