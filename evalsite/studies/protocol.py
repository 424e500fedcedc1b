"""A worker's way through a study. Each call is one transaction, and is safe to repeat.

`address` is where a call came from. Calls without one are our own, and meet no limit.
"""

from functools import cache
from typing import Any

from django.core.signing import Signer
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from evalsite.crowd import tokens
from evalsite.crowd.errors import Refusal
from evalsite.crowd.throttle import network_of
from evalsite.storage import rows
from evalsite.storage.database import writing
from evalsite.studies import free_slots, join_limits, leases, looks, queries
from evalsite.studies.frozen import frozen
from evalsite.studies.models import Answer, Assignment, Slot, Study, Trial, Worker
from evalsite.studies.questionnaire import step as questionnaire
from evalsite.studies.tasks.base import Step, Task

SHORTENED = gettext_noop(
    "Welcome back. Others took some of your pictures while you were away, so you have fewer to do."
)
ENDED_EARLY = gettext_noop("There is nothing more to do in this study. Your answers so far are saved.")


def simulation_pass(study: Study) -> str:
    """What simulated workers show at the door. Only someone with the site's secret can make it."""
    return Signer(salt="simulation").signature(study.key)


def join(
    key: str,
    nonce: str | None = None,
    simulation: str = "",
    *,
    address: str = "",
    pay: str = "",
    was_invited: bool = False,
) -> tuple[str, Step]:
    """A token and the first step. The same nonce gives the same worker, should a reply get lost.

    `pay` is an `Assignment.Pay`. Somebody who `was_invited` before a pause or a stop is still let in.
    """
    identity = tokens.identity_for(key, nonce)
    for seen in rows.fetch(Study, "key", key):
        looks.decide_soon(seen)
    with writing():
        study = next(iter(rows.fetch(Study, "key", key, lock=True)), None)
        if study is None or study.state == Study.State.DRAFT:
            raise Refusal(
                "unknown", gettext("This link does not lead to a study. Check that it is whole."), 404
            )
        if simulation != (simulation_pass(study) if study.simulated else ""):
            raise Refusal(
                "simulated", gettext("People and simulated workers cannot take part in the same study.")
            )
        task = frozen(study).task
        if rows.fetch(Worker, "key", identity):
            return tokens.token_of(identity), _resume(queries.locked_assignment(identity), task, address)
        study.require_entry(was_invited=was_invited)
        worker = Worker.objects.create(study=study, number=study.next_number(), key=identity)
        assignment = _begin(worker, task, 1, address, pay)
        return tokens.token_of(identity), _advance(assignment, task, None)


def current_step(token: str, *, address: str = "") -> Step:
    identity = tokens.identity_in(token)
    with writing():
        assignment, task = _seated(identity)
        following = _resume(assignment, task, address)
    return _after_looks(assignment, following)


def answer(
    token: str, step: str, given: dict[str, Any], seconds: float | None = None, *, address: str = ""
) -> Step:
    """Store an answer and return the next step. The first answer to a step stands."""
    identity = tokens.identity_in(token)
    with writing():
        assignment, task = _seated(identity)
        notice = _store(assignment, task, step, given, seconds, address)
        following = _advance(assignment, task, notice)
    return _after_looks(assignment, following)


def _store(
    assignment: Assignment, task: Task, step: str, given: dict[str, Any], seconds: float | None, address: str
) -> str | None:
    """Store an answer unless the step has one, and renew the lease. Returns any notice for the worker."""
    if step == questionnaire.KIND:
        questionnaire.store(assignment.worker, task, given)
        return _renew(assignment, task, address)
    key, _, kind = step.partition(".")
    trial = queries.shown_trial(assignment.worker, key)
    if trial is None or kind not in (steps := task.steps_of(trial.stimulus))[: trial.answered + 1]:
        raise Refusal("step", gettext("This is not the step that you are on."))
    if steps.index(kind) < trial.answered:
        return _renew(assignment, task, address)
    data = {} if kind == "feedback" else task.accept(kind, trial, given)
    now = assignment.answered_at = timezone.now()
    notice = _renew(assignment, task, address)
    rows.add(Answer, trial=trial.pk, kind=kind, data=data, seconds=seconds, created_at=now)
    rows.change(trial, answered=trial.answered + 1, finished_at=now if kind == steps[-1] else None)
    is_late = trial.finished_at and not rows.fetch(Slot, "trial_id", trial.pk)
    if is_late and assignment.worker.study.state != Study.State.CLOSED:
        leases.seat_late_answers(Trial.objects.filter(pk=trial.pk))
    return notice


def _after_looks(assignment: Assignment, step: Step) -> Step:
    """Start any look that a finished assignment has made due. The worker's answers are committed by now."""
    if not assignment.finished_at:
        return step
    looks.decide_soon(study := assignment.worker.study)
    return step | {"more": study.state == Study.State.OPEN} if step.get("more") else step


def another_assignment(token: str, *, address: str = "") -> Step:
    identity = tokens.identity_in(token)
    with writing():
        assignment, task = _seated(identity)
        if not assignment.finished_at:
            return _resume(assignment, task, address)
        if assignment.number >= task.assignments_per_worker or assignment.worker.excluded:
            raise Refusal("full", gettext("There is nothing more for you to do in this study. Thank you."))
        assignment.worker.study.require_entry()
        return _advance(_begin(assignment.worker, task, assignment.number + 1, address), task, None)


def _seated(identity: str) -> tuple[Assignment, Task]:
    assignment = queries.locked_assignment(identity)
    return assignment, frozen(assignment.worker.study).task


def _network(study: Study, address: str) -> str:
    return "" if study.simulated else network_of(address, study.key)


def _begin(worker: Worker, task: Task, number: int, address: str, pay: str = "") -> Assignment:
    """Start an assignment. A refusal rolls the transaction back, so that it leaves no rows."""
    study = worker.study
    join_limits.require_turn(study, network := _network(study, address))
    assignment = leases.start_assignment(worker, task, number, pay)
    # Answers that came late can take what one assignment gives up.
    while not assignment.size and join_limits.make_room(study, network):
        assignment.delete()
        assignment = leases.start_assignment(worker, task, number, pay)
    if not assignment.size:
        raise Refusal(
            "full", gettext("All places are taken at the moment. One may come free if you try again later.")
        )
    rows.change(assignment, network=network)
    return assignment


def _resume(assignment: Assignment, task: Task, address: str) -> Step:
    """Give a returning worker's step. Taking up a lapsed lease without an answer counts as joining."""
    if assignment.state == Assignment.State.LAPSED:
        study = assignment.worker.study
        join_limits.require_turn(study, _network(study, address))
    return _advance(assignment, task, _renew(assignment, task, address))


def _renew(assignment: Assignment, task: Task, address: str) -> str | None:
    """Extend the lease, or take it up again. Returns what the worker should be told, if anything."""
    if assignment.finished_at:
        return None
    assignment.expires_at = leases.lease_end(task)
    if assignment.state == Assignment.State.WORKING:
        rows.put(
            Assignment, assignment.pk, expires_at=assignment.expires_at, answered_at=assignment.answered_at
        )
        return None
    if assignment.worker.study.state == Study.State.CLOSED or assignment.worker.excluded:
        _finish(assignment, Assignment.State.STOPPED)
        return ENDED_EARLY
    promised, assignment.network = assignment.size, _network(assignment.worker.study, address)
    leases.revive(assignment, task)
    return SHORTENED if assignment.size < promised else None


def _finish(assignment: Assignment, state: Assignment.State) -> None:
    rows.change(assignment, state=state, finished_at=timezone.now(), network="")


def _advance(assignment: Assignment, task: Task, notice: str | None) -> Step:
    told = {"notice": gettext(notice)} if notice else {}
    if not assignment.finished_at:
        if upcoming := queries.upcoming_trials(assignment):
            return _show(assignment, task, *upcoming) | told
        _finish(assignment, Assignment.State.FINISHED)
        leases.apply_rules(assignment.worker, task)
    if questionnaire.is_due(assignment, task):
        return questionnaire.shown(task, assignment.code) | told
    more = _may_do_more(assignment, task)
    return {"id": "done", "kind": "done", "code": assignment.code, "more": more} | told


def _show(assignment: Assignment, task: Task, trial: Trial, following: Trial | None = None) -> Step:
    if trial.shown_at is None:
        rows.change(trial, shown_at=timezone.now())
    given, target = rows.fetch(Answer, "trial_id", trial.pk) if trial.answered else [], trial.stimulus.target
    answers = {each.kind: each.data for each in given}
    return task.step(trial, answers, assignment.size, leases.practice_in(assignment, task)) | {
        "image": {"url": _pictures() + trial.key, "width": target.width, "height": target.height},
        "preload": following and _pictures() + following.key,
    }


@cache
def _pictures() -> str:
    return reverse("picture", args=["key"]).removesuffix("key")


def _may_do_more(assignment: Assignment, task: Task) -> bool:
    worker = assignment.worker
    return (
        assignment.number < task.assignments_per_worker
        and worker.study.state == Study.State.OPEN
        and not worker.excluded
        and free_slots.has_slot_for(worker, task)
        and leases.has_checks_left(worker, task)
    )
