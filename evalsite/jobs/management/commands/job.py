import json
from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from tabulate import tabulate

from evalsite.cli import commands
from evalsite.jobs import states
from evalsite.jobs.foreground import follow, see_through
from evalsite.jobs.models import Job
from evalsite.jobs.submit import retry


class Command(commands.ActionCommand):
    help = "Watch and steer training and generation."
    actions = {
        "list": "every job and where it stands",
        "show": "one job with its log",
        "wait": "follow a job until it ends",
        "cancel": "stop a job; its checkpoints stay",
        "retry": "queue a failed or cancelled job again; it resumes",
    }

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        for name, action in actions.items():
            if name != "list":
                action.add_argument("number", type=int)
            if name in ("list", "show"):
                action.add_argument("--format", choices=["text", "json"], default="text")

    def list(self, format: str, **_: Any) -> str:
        jobs = Job.objects.select_related("after").order_by("id")
        if format == "json":
            return json.dumps([_facts(job) for job in jobs], indent=2)
        rows = [(job.pk, job.title, job.state, job.status) for job in jobs]
        return (
            tabulate(rows, ["job", "what", "state", ""], maxcolwidths=[None, 40, None, 55])
            if rows
            else "There are no jobs."
        )

    def show(self, number: int, format: str, **_: Any) -> str:
        job = states.find_job(number)
        lines = job.log.order_by("id")
        if format == "json":
            model = job.model and {
                "settings": job.model.settings,
                "summary": job.model.summary,
                "folder": str(job.model.folder),
            }
            return json.dumps(_facts(job) | {"model": model, "log": [line.text for line in lines]}, indent=2)
        log = [f"{line.created_at:%Y-%m-%d %H:%M:%S} UTC  {line.text}" for line in lines]
        return "\n".join([f"Job {job.pk}: {job.title}", *log, f"{job.get_state_display()}: {job.status}"])

    def wait(self, number: int, **_: Any) -> str:
        return follow(states.find_job(number))

    def cancel(self, number: int, **_: Any) -> str:
        return f"Cancelled job {states.cancel(number).pk}. `job retry {number}` resumes it."

    def retry(self, number: int, **_: Any) -> str:
        return see_through(retry(number), queue=True)


def _facts(job: Job) -> dict[str, Any]:
    names = ("id", "kind", "title", "state", "status", "stage", "done", "total", "attempt", "arguments")
    return {name: getattr(job, name) for name in names}
