from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evalsite.cli.commands import listing
from evalsite.crowd.commands import LifecycleCommand, status_text
from evalsite.crowd.review import warning_of
from evalsite.studies import exclusions, lifecycle
from evalsite.studies.assignments import assignments_of
from evalsite.studies.models import Study
from evalsite.studies.needs import exhibits_of, needs_of, notes_of
from evalsite.studies.progress import progress_of
from evalsite.studies.quality import MEASURES, quality_of
from evalsite.studies.study_file import read_study_file
from evalsite.studies.tasks.base import Task

ACTIONS = {
    "create": "check a study file, store it as a draft and say what it needs",
    "open": "freeze a draft or resume a paused study, and print the join link",
    "pause": "let nobody new in; those at work can finish",
    "close": "stop collecting",
    "status": "say how far the study has got",
    "workers": "list the assignments with their completion codes, and each worker's quality",
    "exclude": "stop counting a worker's answers, and reopen their slots",
    "reinstate": "revoke an exclusion",
}


class Command(LifecycleCommand):
    help = "Create and run a study."
    actions = ACTIONS
    listings = ("status", "workers")

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        super().add_options(actions)
        for name in ("exclude", "reinstate"):
            actions[name].add_argument("worker", help="as `study workers` lists them, such as w0007")
        actions["exclude"].add_argument("--reason", required=True)

    def draft(self, file: Path) -> tuple[str, list[tuple[int, str]], list[str]]:
        plan = lifecycle.create_study(read_study_file(file))
        needs = [(count, f"{what} ({detail})") for count, what, detail in needs_of(plan)]
        return plan.design.name, needs, notes_of(plan) + warning_of(exhibits_of(plan)) + _power(plan.design)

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
        progress = progress_of(study)
        facts = {"name": name, "state": study.state, "simulated": study.simulated, "free": progress.free}
        return status_text(format, link, facts | asdict(progress), lambda: _summary(study))

    def workers(self, name: str, format: str, **_: Any) -> str:
        study = lifecycle.find_study(name)
        rows = assignments_of(study)
        quality = {row["worker"]: row for row in quality_of(study)}
        for row in rows:
            measured = quality[row["worker"]]
            row |= {key: measured[key] for key in (*MEASURES, "unconfirmed", "erased")}
            row["excluded"] = row.pop("excluded")
        return listing(
            rows if format == "json" else list(map(_brief, rows)), format, "Nobody has joined yet."
        )

    def exclude(self, name: str, worker: str, reason: str, **_: Any) -> str:
        lost = exclusions.exclude_worker(name, worker, reason)
        study = lifecycle.find_study(name)
        refill = " `study open --reopen` refills the slots." if study.state == Study.State.CLOSED else ""
        return f"{worker} is excluded: {lost:,} judgments no longer count.{refill}\n{_summary(study)}"

    def reinstate(self, name: str, worker: str, **_: Any) -> str:
        counted = exclusions.reinstate_worker(name, worker)
        summary = _summary(lifecycle.find_study(name))
        return f"{worker} is reinstated: {counted:,} answers had a free slot and count again.\n{summary}"


def _power(design: Task) -> list[str]:
    # Loads SciPy, which no other action needs.
    from analysis.power.outlook import outlook

    found = outlook(design.model_dump())
    return [f"{found.note()} `plan` gives the assumptions and the cost."] if found else []


def _brief(row: dict[str, Any]) -> dict[str, Any]:
    """A worker's row, narrow enough for a terminal."""
    passed, unconfirmed = row.pop("checks_passed"), row.pop("unconfirmed")
    row["checks"] = f"{passed}/{row['checks']}" if row["checks"] else None
    row["state"] += ", unconfirmed" * unconfirmed + ", erased" * row.pop("erased")
    short = {"server_seconds": "by server", "straight_lining": "straight"}
    return {short.get(key, key): value for key, value in row.items()}


def _summary(study: Study) -> str:
    if study.state == Study.State.DRAFT:
        return f"The study {study.name!r} is a draft."
    made = progress_of(study)
    awaited = f", {made.unconfirmed:,} not yet confirmed by the crowd service" if made.unconfirmed else ""
    if made.provisional:
        awaited += f"; {made.provisional:,} of the judgments go if their paid workers do not finish"
    return (
        f"The study {study.name!r} is {study.state}{' (SIMULATED workers)' if study.simulated else ''}.\n"
        f"Judgments: {made.filled:,} of {made.slots:,} "
        f"({made.leased:,} slots leased, {made.free:,} free{awaited})\n"
        f"Stimuli fully judged: {made.fully_judged:,} of {made.stimuli:,}\n"
        f"Workers: {made.workers:,} ({made.excluded:,} excluded)"
    )
