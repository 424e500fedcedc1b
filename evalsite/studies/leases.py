"""Handing slots out and taking them back. Callers hold the study's lock."""

import secrets
from collections import Counter
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from evalsite.crowd.tokens import new_code
from evalsite.storage import rows
from evalsite.studies import races
from evalsite.studies.free_slots import choose_slots, turns_of
from evalsite.studies.frozen import frozen
from evalsite.studies.models import Assignment, Exclusion, Slot, Stimulus, Study, Trial, Worker
from evalsite.studies.rules import broken_rules
from evalsite.studies.sides import new_key, turn_of
from evalsite.studies.tasks.base import Task

Role = Stimulus.Role
Place = tuple[int, int, int]
"""A slot, with its stimulus and its picture."""


def lease_end(task: Task) -> datetime:
    return timezone.now() + timedelta(minutes=task.lease_minutes)


def start_assignment(worker: Worker, task: Task, number: int, pay: str = "") -> Assignment:
    """A new assignment with up to a batch of stimuli; none, if there is no work for this worker."""
    assignment = Assignment.objects.create(
        worker=worker, number=number, code=new_code(), expires_at=lease_end(task), pay=pay
    )
    _take_back_expired(worker.study)
    if has_checks_left(worker, task):
        _top_up(assignment, task, task.batch)
    return assignment


def has_checks_left(worker: Worker, task: Task) -> bool:
    return not task.checks or len(_unmet(worker, Role.CHECK)) >= task.checks


def practice_in(assignment: Assignment, task: Task) -> int:
    return task.practice if assignment.number == 1 else 0


def lapse(study: Study, assignments: QuerySet[Assignment]) -> None:
    """Free the unfilled slots. A trial that was shown stays, since its answer may yet arrive."""
    at_work = assignments.filter(worker__study=study, state=Assignment.State.WORKING)
    if working := list(at_work.values_list("id", flat=True)):
        unfinished = Trial.objects.filter(assignment__in=working, finished_at=None)
        Slot.objects.filter(trial__in=unfinished).update(trial=None)
        Assignment.objects.filter(id__in=working).update(state=Assignment.State.LAPSED, network="")
        pass_on(Trial.objects.filter(stimulus__in=unfinished.values("stimulus")))
        unfinished.filter(shown_at=None).delete()
        if (task := frozen(study).task).checks:
            for worker in study.workers.filter(assignments__in=working):
                apply_rules(worker, task)


def apply_rules(worker: Worker, task: Task) -> None:
    """Exclude a worker who has broken a rule, unless a person has overruled that before."""
    if not task.checks or worker.excluded or worker.exclusions.filter(by_rule=True).exists():
        return
    if broken := broken_rules(worker, task):
        exclude(worker, f"By rule: {'; '.join(broken)}.", by_rule=True)


def exclude(worker: Worker, reason: str, *, by_rule: bool = False) -> int:
    """Set a worker's answers aside and free their slots. Returns how many judgments they had made."""
    Exclusion.objects.create(worker=worker, reason=reason, by_rule=by_rule)
    worker.excluded = True
    worker.save(update_fields=["excluded"])
    lapse(worker.study, worker.assignments.all())
    freed = Slot.objects.filter(trial__worker=worker).update(trial=None)
    if worker.study.state != Study.State.CLOSED:
        pass_on(Trial.objects.filter(stimulus__in=worker.trials.values("stimulus")))
    return freed


def pass_on(trials: QuerySet[Trial]) -> None:
    """Give slots that have come free to these trials: to finished ones first, and then to racers at work."""
    seat_late_answers(trials)
    waiting = trials.filter(slot=None, finished_at=None, stimulus__role=Role.JUDGED, worker__excluded=False)
    for trial in waiting.filter(assignment__state=Assignment.State.WORKING).order_by("pk"):
        _seat(trial)


def seat_late_answers(trials: QuerySet[Trial], *, even_retired: bool = False) -> int:
    """Make judgments of finished trials that lack a slot, oldest first, wherever one is free."""
    late = trials.filter(slot=None, worker__excluded=False, stimulus__role=Role.JUDGED)
    return sum(_seat(trial, even_retired) for trial in late.exclude(finished_at=None).order_by("finished_at"))


def _seat(trial: Trial, even_retired: bool = False) -> bool:
    """Give a trial a free slot. A retired one stays free, so that results which were seen do not move."""
    free = Slot.objects.filter(stimulus=trial.stimulus_id, trial=None)
    if not (slots := list((free if even_retired else free.filter(retired=False)).order_by("pk"))):
        return False
    task = frozen(slots[0].study).task
    turn = turn_of(trial.key, trial.stimulus_id, task.sides)
    # One of its own turn keeps the sides balanced, but a repeat's slot must be the last to be filled.
    slot = min(slots, key=lambda each: (each.number > task.judgments, (each.number - 1) % task.sides != turn))
    slot.trial = trial
    slot.save()
    return True


def revive(assignment: Assignment, task: Task) -> None:
    """Give a returning worker as much of their assignment as is still free, or can be raced for."""
    _take_back_expired(assignment.worker.study)
    for trial in assignment.trials.filter(finished_at=None):
        # Without a slot the trial can still be finished. It then waits for one to come free.
        _seat(trial)
    assignment.state = Assignment.State.WORKING
    _top_up(assignment, task, assignment.size - practice_in(assignment, task) - task.checks)


def settle(study: Study) -> None:
    """Bring the slots up to date although nobody has come: take expired ones back, and decide races."""
    if study.state != Study.State.CLOSED:
        _take_back_expired(study)
        races.seat_winners(study)


def _take_back_expired(study: Study) -> None:
    lapse(study, Assignment.objects.filter(expires_at__lt=timezone.now()))


def _top_up(assignment: Assignment, task: Task, batch: int) -> None:
    """Deal what the assignment lacks of its practice, its checks and `batch` stimuli that count."""
    worker, shuffler = assignment.worker, secrets.SystemRandom()
    kept = Counter(assignment.trials.values_list("stimulus__role", flat=True))
    wanted = batch - kept[Role.JUDGED]
    left = [] if not assignment.pay else races.abandoned(worker.study)
    chosen, taken = choose_slots(worker, task, wanted, left), {row[0] for row in left}
    slots, places = [slot for slot in chosen if slot.id not in taken], [slot[:3] for slot in chosen]
    # Somebody who comes by a link and finds nothing free is turned away unpaid, and need not race.
    if len(places) < wanted and (
        assignment.pay == Assignment.Pay.BY_SERVICE or (assignment.pay and (places or kept))
    ):
        places += _raced(worker, places, wanted - len(places))
    turns = turns_of(task, (slot for slot, _, _ in places))
    hand = [(stimulus, picture, turns.get(slot, 0)) for slot, stimulus, picture in places]
    practice = []
    if hand or kept[Role.JUDGED]:
        if (lacking := task.checks - kept[Role.CHECK]) > 0:
            # An erasure can have shrunk the pool since the assignment began.
            unmet = _unmet(worker, Role.CHECK)
            hand += _in_turns(shuffler.sample(unmet, min(lacking, len(unmet))), task)
        if practice_in(assignment, task):
            practice = _in_turns(_unmet(worker, Role.PRACTICE), task)
    shuffler.shuffle(hand)
    trials = Trial.objects.bulk_create(
        Trial(
            assignment=assignment,
            worker=worker,
            stimulus_id=stimulus,
            picture_id=picture,
            key=new_key(stimulus, turn, task.sides),
            position=position,
        )
        for position, (stimulus, picture, turn) in enumerate(practice + hand, start=kept.total() + 1)
    )
    trial_of = {trial.stimulus_id: trial for trial in trials}
    for slot in slots:
        rows.put(Slot, slot.id, trial=trial_of[slot.stimulus].pk)
    assignment.size = kept.total() + len(trials)
    assignment.save()


def _raced(worker: Worker, hand: list[Place], count: int) -> list[Place]:
    """Choose so many slots that are at risk, on pictures that are new to the worker and their `hand`."""
    met = {*worker.trials.values_list("picture", flat=True), *(picture for _, _, picture in hand)}
    found: dict[int, Place] = {}
    for slot, stimulus, picture, _ in races.at_risk(worker.study):
        if picture not in met:
            found.setdefault(picture, (slot, stimulus, picture))
    return list(found.values())[:count]


def _in_turns(known: list[tuple[int, int]], task: Task) -> list[tuple[int, int, int]]:
    """Add a turn to each check or practice round, so that always taking one side gets only its share."""
    return [(*each, turn) for turn, each in enumerate(known, secrets.randbelow(task.sides))]


def _unmet(worker: Worker, role: str) -> list[tuple[int, int]]:
    """The practice rounds or checks that are new to the worker, with their pictures."""
    met = set(worker.trials.values_list("stimulus", flat=True))
    return [each for each in frozen(worker.study).known[role] if each[0] not in met]
