"""A study's own parts of the console: its preview, simulated workers and measures of workers."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from pydantic import ValidationError

from evalsite.audit.log import record
from evalsite.console.drafts.designs import pictures_by_split
from evalsite.console.drafts.labels import sections_of
from evalsite.console.kinds import CHECKS, MINUTES, Column, DesignType, Pages, Row
from evalsite.console.kinds.look_charts import charts_of
from evalsite.console.pages import Form
from evalsite.corpus.models import Dataset, Expression, Object, Target
from evalsite.crowd.errors import invalid
from evalsite.crowd.preview import Sitting
from evalsite.errors import InputError
from evalsite.recruiting import publishing
from evalsite.storage.database import writing
from evalsite.studies import preview, progress, quality
from evalsite.studies.api import Answering
from evalsite.studies.assignments import assignments_of
from evalsite.studies.kind import STUDY as KIND
from evalsite.studies.look_status import standing_of
from evalsite.studies.models import Study
from evalsite.studies.questionnaire import step as questionnaire
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.simulation.spammers import MOST_SPAMMERS
from evalsite.studies.tasks import TASKS, task_class, task_of
from evalsite.studies.tasks.base import Step, Task

MOST_TICKED = 2
"""Each further system costs as much again, so that is for the researcher to ask for."""
SIMULATING_SECONDS = 5
"""For one request. The page asks again until the study is full."""

COLUMNS = (
    Column("stimuli", "Stimuli", "Answered, without practice and checks."),
    CHECKS,
    MINUTES,
    Column("seconds", "Seconds each", "The median for a stimulus, by their browser's clock.", ".1f"),
    Column("server_seconds", "By our clock", "The same by the server's, which they cannot alter.", ".1f"),
    Column("straight_lining", "Straight-lining", "Stimuli on which every answer was the same.", ".0%"),
    Column("agreement", "Agreement", "With the other workers who count, on the same stimuli.", ".0%"),
)


class SimulationForm(Form):
    spammers = forms.IntegerField(
        label="Workers who do not try (%)",
        required=False,
        min_value=0,
        max_value=round(100 * MOST_SPAMMERS),
        help_text="To see how many of them your checks catch. Empty: none.",
    )


def _design_types() -> dict[str, DesignType]:
    helps = {
        "splits": "Only those with pictures are listed.",
        "systems": "human is the dataset's own references.",
    }
    return {
        name: DesignType("study", task.preset, task, sections_of(name), _first_designs, True, helps)
        for name, task in zip(TASKS, map(task_class, TASKS), strict=True)
    }


def _first_designs(given: dict[str, Any], dataset: Dataset) -> list[dict[str, Any]]:
    """Give the designs to try, from the paper's size down."""
    pictures, defaults = pictures_by_split(dataset), task_class(given["task"]).model_construct(**given)
    splits = [split for split in pictures if split.startswith("test")] or list(pictures)[-1:]
    said = Expression.objects.filter(system=OuterRef("pk"), position=defaults.texts_shown - 1)
    covering = {
        split: list(
            dataset.systems.filter(Exists(said.filter(target__split=split)))
            .order_by("id")
            .values_list("name", flat=True)
        )
        for split in splits
    }
    fullest = max(covering.values(), key=len, default=[])[:MOST_TICKED]
    splits = [split for split in splits if set(fullest) <= set(covering[split])]
    keys = {"splits": splits} | defaults.preset_keys(fullest)
    most = min([defaults.targets, *(pictures[split] for split in splits)])
    return [keys | {"targets": max(1, size)} for size in (most, most * 3 // 4, most // 2)]


def _objects(keys: list[int]) -> dict[int, Object]:
    targets = Target.objects.select_related("object__picture").defer("object__mask").filter(pk__in=keys)
    return {target.pk: target.object for target in targets}


def _work(draft: Study, sitting: Sitting, call: str, body: dict[str, Any]) -> dict[str, Any]:
    task = task_of(draft.design)
    if call == "answer":
        try:
            given = Answering.model_validate(body)
        except ValidationError:
            raise invalid("This is not an answer.") from None
        if given.step == _previewed(task, sitting)["id"] == questionnaire.KIND:
            questionnaire.accepted(task, given.answer)
            sitting["has_replied"] = True
        else:
            sitting |= preview.answer(task, sitting, given.step, given.answer)
    return {"step": _previewed(task, sitting)}


def _previewed(task: Task, sitting: Sitting) -> Step:
    step = preview.step_of(task, sitting)
    is_due = step["kind"] == "done" and task.has_questionnaire and "has_replied" not in sitting
    return questionnaire.shown(task, step["code"]) if is_due else step


def _overview(request: HttpRequest, study: Study, made: progress.Progress) -> dict[str, Any]:
    is_for_simulation = study.simulated or not made.workers
    may_simulate = study.state == Study.State.OPEN and not made.is_complete and is_for_simulation
    is_filling = may_simulate and study.simulated and "filling" in request.GET and not request.POST
    standing = standing_of(study)
    looks = {"standing": standing, "charts": charts_of(study, standing.decided) if standing else []}
    return {"may_simulate": may_simulate, "is_filling": is_filling} | looks


def _simulate(request: HttpRequest, study: Study, given: dict[str, Any]) -> HttpResponse:
    if publishing.open_posting(study.name):
        raise InputError(
            "It is published for people, whom simulated workers would lock out. Copy the design."
        )
    seed, percent = f"{study.workers.count()}:", given["spammers"] or 0
    has_ended = fill_directly(study.name, spammers=percent / 100, seed=seed, seconds=SIMULATING_SECONDS)
    if not study.simulated:
        with writing():
            record(study.name, "Let simulated workers in, which closed it to people.")
    made = progress.progress_of(study)
    if not has_ended and made.free:
        return redirect(f"{reverse('overview', args=[study.name])}?filling&spammers={percent}")
    messages.success(request, f"Simulated workers have made {made.filled:,} of {made.slots:,} judgments.")
    return redirect("overview", study.name)


def _workers(study: Study, numbers: Collection[int] | None) -> list[Row]:
    rows = {
        row["worker"]: row | {"state": "", "minutes": None, "code": ""}
        for row in quality.quality_of(study, numbers)
    }
    for sitting in assignments_of(study, numbers):
        if row := rows.get(sitting["worker"]):
            row["state"] = sitting["state"]
            if sitting["code"]:
                row["minutes"] = (row["minutes"] or 0) + sitting["minutes"]
                row["code"] = f"{row['code']} {sitting['code']}".strip()
    return list(rows.values())


STUDY = Pages[Study](
    design_types=_design_types,
    objects=_objects,
    names_in=lambda keys: Target.objects.filter(object__picture__in=keys).values_list("source_id", flat=True),
    begin_preview=preview.begin,
    answer_preview=_work,
    form=SimulationForm,
    submit=_simulate,
    overview=_overview,
    columns=COLUMNS,
    rows=_workers,
    measures_singly=True,
    rules=KIND.rules,
    work="Judgments",
    target_noun="Target",
    scenes=lambda study, ids: study.targets.filter(source__source_id__in=ids).values_list(
        "source__source_id", "picture", "width", "height", "box"
    ),
)
