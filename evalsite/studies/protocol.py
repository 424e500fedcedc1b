"""A worker's way through a study. Each call is one transaction, and is safe to repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.signing import Signer
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone

from evalsite.database import writing
from evalsite.studies import leasing, tokens
from evalsite.studies.models import Answer, Assignment, Study, Trial, Worker
from evalsite.studies.refusal import Refusal
from evalsite.studies.tasks import task_of
from evalsite.studies.tasks.base import Task

Step = dict[str, Any]

NO_ENTRY: dict[str, str] = {
    Study.State.PAUSED: "This study is paused. Please try again later.",
    Study.State.CLOSED: "This study has ended. Thank you for your interest.",
}
SHORTENED = "Welcome back. Others took some of your pictures while you were away, so you have fewer to do."
ENDED_EARLY = "There is nothing more to do in this study. Your answers so far are saved."


def simulation_pass(study: Study) -> str:
    """What simulated workers show at the door. Only someone with the site's secret can make it."""
    return Signer(salt="simulation").signature(study.key)


def join(key: str, nonce: str | None = None, simulation: str = "") -> tuple[str, Step]:
    """A token and the first step. The same nonce gives the same worker, should a reply get lost."""
    identity = tokens.identity_for(key, nonce)
    with writing():
        study = Study.objects.select_for_update().exclude(state=Study.State.DRAFT).filter(key=key).first()
        if study is None:
            raise Refusal("unknown", "This link does not lead to a study. Check that it is whole.", 404)
        if simulation != (simulation_pass(study) if study.simulated else ""):
            raise Refusal("simulated", "People and simulated workers cannot take part in the same study.")
        task = task_of(study.design)
        if worker := study.workers.filter(key=identity).first():
            assignment = worker.assignments.latest("number")
        else:
            number = study.workers.aggregate(last=Max("number", default=0))["last"] + 1
            assignment = _begin(Worker.objects.create(study=study, number=number, key=identity), task, 1)
        return tokens.token_of(identity), _advance(assignment, task, _renew(assignment, task))


def current_step(token: str) -> Step:
    with _sitting(token) as (assignment, task):
        return _advance(assignment, task, _renew(assignment, task))


def answer(token: str, step: str, given: dict[str, Any], seconds: float | None = None) -> Step:
    """Store an answer and return the next step. The first answer to a step stands."""
    key, _, kind = step.partition(".")
    with _sitting(token) as (assignment, task):
        trials = Trial.objects.select_related("stimulus__target", "slot").exclude(shown_at=None)
        trial = trials.filter(worker=assignment.worker, key=key).first()
        if trial is None or kind not in (steps := task.steps_of(trial.stimulus))[: trial.answered + 1]:
            raise Refusal("step", "This is not the step that you are on.")
        notice = _renew(assignment, task)
        if steps.index(kind) == trial.answered:
            data = {} if kind == "feedback" else task.accept(kind, trial, given)
            Answer.objects.create(trial=trial, kind=kind, data=data, seconds=seconds)
            trial.answered += 1
            trial.finished_at = timezone.now() if trial.answered == len(steps) else None
            trial.save(update_fields=["answered", "finished_at"])
            if not hasattr(trial, "slot") and assignment.worker.study.state != Study.State.CLOSED:
                leasing.seat_late_answers(Trial.objects.filter(pk=trial.pk))
        return _advance(assignment, task, notice)


def another_assignment(token: str) -> Step:
    with _sitting(token) as (assignment, task):
        if assignment.finished_at:
            if assignment.number >= task.assignments_per_worker or assignment.worker.excluded:
                raise Refusal("full", "There is nothing more for you to do in this study. Thank you.")
            assignment = _begin(assignment.worker, task, assignment.number + 1)
        return _advance(assignment, task, _renew(assignment, task))


@contextmanager
def _sitting(token: str) -> Iterator[tuple[Assignment, Task]]:
    """The latest assignment of the token's worker, with their study locked."""
    identity = tokens.identity_in(token)
    with writing():
        locked = Worker.objects.select_related("study").select_for_update(of=["study"])
        if (worker := locked.filter(key=identity).first()) is None:
            raise tokens.unknown()
        yield worker.assignments.latest("number"), task_of(worker.study.design)


def _begin(worker: Worker, task: Task, number: int) -> Assignment:
    """Refusing rolls the transaction back, so that someone who is turned away leaves no rows."""
    if worker.study.state in NO_ENTRY:
        raise Refusal(worker.study.state, NO_ENTRY[worker.study.state])
    assignment = leasing.start_assignment(worker, task, number)
    if not assignment.size:
        raise Refusal("full", "All places are taken at the moment. One may come free if you try again later.")
    return assignment


def _renew(assignment: Assignment, task: Task) -> str | None:
    """Extend the lease, or take it up again. Returns what the worker should be told, if anything."""
    if assignment.finished_at:
        return None
    assignment.expires_at = leasing.lease_end(task)
    if assignment.state == Assignment.State.WORKING:
        assignment.save(update_fields=["expires_at"])
        return None
    if assignment.worker.study.state == Study.State.CLOSED or assignment.worker.excluded:
        _finish(assignment, Assignment.State.STOPPED)
        return ENDED_EARLY
    promised = assignment.size
    leasing.revive(assignment, task)
    return SHORTENED if assignment.size < promised else None


def _finish(assignment: Assignment, state: Assignment.State) -> None:
    assignment.state, assignment.finished_at = state, timezone.now()
    assignment.save()


def _advance(assignment: Assignment, task: Task, notice: str | None) -> Step:
    told = {"notice": notice} if notice else {}
    if not assignment.finished_at:
        waiting = assignment.trials.filter(finished_at=None).select_related("stimulus__target")
        if upcoming := list(waiting.order_by("position")[:2]):
            return _show(assignment, task, *upcoming) | told
        _finish(assignment, Assignment.State.FINISHED)
        leasing.apply_rules(assignment.worker, task)
    more = _may_do_more(assignment, task)
    return {"id": "done", "kind": "done", "code": assignment.code, "more": more} | told


def _show(assignment: Assignment, task: Task, trial: Trial, following: Trial | None = None) -> Step:
    if trial.shown_at is None:
        trial.shown_at = timezone.now()
        trial.save(update_fields=["shown_at"])
    kind, target = task.steps_of(trial.stimulus)[trial.answered], trial.stimulus.target
    answers = dict(trial.answers.values_list("kind", "data")) if trial.answered else {}
    return {
        "id": f"{trial.key}.{kind}",
        "kind": kind,
        "image": {
            "url": reverse("picture", args=[trial.key]),
            "width": target.width,
            "height": target.height,
        },
        "progress": task.progress(trial.position, assignment.size, leasing.practice_in(assignment, task)),
        "preload": following and reverse("picture", args=[following.key]),
    } | task.content(kind, trial, answers)


def _may_do_more(assignment: Assignment, task: Task) -> bool:
    worker = assignment.worker
    return (
        assignment.number < task.assignments_per_worker
        and worker.study.state == Study.State.OPEN
        and not worker.excluded
        and leasing.slots_open_to(worker).exists()
        and leasing.has_checks_left(worker, task)
    )
