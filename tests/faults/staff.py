"""The drill's processes that load Refstudy: setting up, the payment schedule, and a busy researcher."""

import csv
import json
import os
import sys
import time
import traceback
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command
from django.db import Error, close_old_connections
from PIL import Image, ImageDraw

from tests.faults.plan import BLOCKS, BONUS, REWARD, SERVICES, SIZE, Plan

TRAINING = {"arch": "lstm", "features": "geometry", "width": 32, "epochs": 20}


def prepare(scratch: str, plan_json: str, *endpoints: str) -> None:
    """Leaves each study's and game's key in keys.json."""
    from evalsite.crowd.subjects import find
    from evalsite.storage.database import migrate_if_needed

    folder, plan = Path(scratch), Plan(**json.loads(plan_json))
    migrate_if_needed()
    _import_blocks(folder, plan.pictures)
    common = {"dataset": "blocks", "splits": ["test"]}
    for kind, designs in (("study", plan.studies), ("game", plan.games)):
        for name, keys in designs.items():
            design = common | keys | {"name": name} | ({"task": "locate"} if kind == "study" else {})
            path = folder / f"{name}.toml"
            path.write_text("\n".join(f"{key} = {json.dumps(value)}" for key, value in design.items()))
            call_command(kind, "create", str(path))
            call_command(kind, "open", name)
    for name, endpoint in zip(SERVICES, endpoints, strict=True):
        terms = ["--reward", REWARD, "--budget=5000", "--minutes=8", "--yes"]
        places = f"--places={plan.studies[name]['judgments']}"
        call_command("recruit", "publish", name, "--service", name, "--endpoint", endpoint, places, *terms)
    links = {name: find(name).key for name in plan.studies | plan.games}
    (folder / "keys.json").write_text(json.dumps(links))


def _import_blocks(folder: Path, pictures: int) -> None:
    """No two expressions are alike, so a worker can tell stimuli apart by their text."""
    rows: list[list[Any]] = [["id", "split", "picture", "x", "y", "width", "height", "expression"]]
    for number, split in enumerate(["test"] * pictures + ["train"] * 8 + ["val"] * 4):
        image = Image.new("RGB", SIZE, (230, 230 - number // 200, 30 + number % 200))
        for colour, (x, y, width, height) in BLOCKS.items():
            ImageDraw.Draw(image).rectangle([x, y, x + width, y + height], fill=colour)
            rows.append([len(rows), split, f"{number}.png", x, y, width, height, f"{colour} block"])
        image.save(folder / f"{number}.png")
    with (folder / "blocks.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    call_command("import_dataset", "blocks", str(folder / "blocks.csv"))
    for system in ("alpha", "beta"):
        said = [{"ref_id": row[0], "sent": f"{row[-1]} {system} {row[0]}"} for row in rows[1:]]
        (folder / "said.json").write_text(json.dumps({"predictions": said}))
        call_command("import_outputs", "blocks", system, str(folder / "said.json"))


def schedule() -> None:
    """`recruit schedule` on a faster clock: it would sync each minute, and wait three for a dead sync."""
    from evalsite.recruiting import syncing
    from evalsite.recruiting.schedule import run_schedule

    syncing.LEASE = timedelta(seconds=5)
    run_schedule(seconds=2)


def researcher(scratch: str) -> None:
    """Only asks, for bonuses and for jobs. Paying and running are left to the Celery workers."""
    while True:
        time.sleep(1)
        try:
            close_old_connections()
            _grant_bonuses()
            if not (Path(scratch) / "enough").exists():
                _keep_a_job_queued()
        except Error:
            traceback.print_exc(limit=0)


def _grant_bonuses() -> None:
    from evalsite.recruiting import review

    for name in SERVICES:
        paid = review.paid(review.submissions_of(name)).exclude(entries__kind="bonus")
        review.grant(
            review.price_bonuses([(each, Decimal(BONUS)) for each in paid], "Thanks"), "Thanks", "drill"
        )


def _keep_a_job_queued() -> None:
    from evalsite.jobs.models import Job
    from evalsite.jobs.speakers.trained import TrainedSpeaker
    from evalsite.jobs.submit import submit
    from evalsite.jobs.submit_generation import generation_job
    from evalsite.jobs.submit_training import ask_training
    from evalsite.storage.database import writing

    if Job.objects.filter(ended_at=None).count() < 2:
        name = f"model-{Job.objects.count()}"
        with writing():
            speaker = TrainedSpeaker(ask_training("blocks", name, TRAINING, device="cpu", queue=True).model)
            submit(generation_job(speaker, "blocks", "test", name, device="cpu", queue=True))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
    django.setup()
    parts: dict[str, Any] = {"prepare": prepare, "schedule": schedule, "researcher": researcher}
    parts[sys.argv[1]](*sys.argv[2:])
