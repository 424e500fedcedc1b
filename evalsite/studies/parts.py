"""Where a study with looks stands: the part that it is collecting, and whether that is complete."""

from functools import lru_cache
from itertools import accumulate

from django.db.models import Max, Q, QuerySet

from evalsite.crowd.kind import Need
from evalsite.studies import races
from evalsite.studies.frozen import frozen
from evalsite.studies.models import FREE, Assignment, Look, Slot, Study


def ends_of(study: Study) -> list[int]:
    """List the id of the last slot of each of the first wave's parts. A study without looks has none."""
    looks = frozen(study).task.looks if study.opened_at else 1
    return _ends(study.pk, study.opened_at, looks) if looks > 1 else []


@lru_cache(maxsize=100)
def _ends(study: int, opened_at: object, looks: int) -> list[int]:
    slots = Slot.objects.filter(study=study, stimulus__target__wave=1)
    last = dict(slots.values_list("stimulus__target__part").annotate(Max("id")))
    # Erasures can leave a part without slots.
    return list(accumulate((last.get(part, 0) for part in range(1, looks + 1)), max))


def next_look(study: Study) -> int | None:
    """Give the number of the look that is to be decided next, unless the first wave has ended."""
    if not (ends := ends_of(study)):
        return None
    last = study.looks.order_by("number").values_list("number", "outcome").last()
    if last and last[1] != Look.Outcome.CONTINUE:
        return None
    if study.waves.exists() and slots_through(study, len(ends)).filter(retired=True).exists():
        return None
    return last[0] + 1 if last else 1


def early_stop(study: Study) -> Look | None:
    """Find the look before the last that ended the first wave, if one did."""
    early = study.looks.filter(number__lt=study.design.get("looks", 1))
    return early.exclude(outcome=Look.Outcome.CONTINUE).first()


def slots_through(study: Study, part: int) -> QuerySet[Slot]:
    """Select the first wave's slots up to the end of a part."""
    return study.slots.filter(id__lte=ends_of(study)[part - 1])


def slots_read(study: Study, look: int) -> QuerySet[Slot]:
    """Select the slots that a look reads. Repeats count only for agreement, so it does not wait for them."""
    return slots_through(study, look).filter(number__lte=frozen(study).task.judgments)


def is_dealt(study: Study, look: int) -> bool:
    """Say whether none of a look's slots is free. For most of a part, one entry of an index tells."""
    return not slots_read(study, look).filter(FREE).exists()


def judgments_for(study: Study, look: int) -> list[int] | None:
    """List the trials that a look rests on, or give None while any of its slots lacks a sure answer.

    An answer is sure once its worker is confirmed and has left the assignment, which is when the rules of
    exclusion are applied. A service's worker must have finished it.
    """
    unsure = (
        Q(trial__finished_at=None)
        | Q(trial__worker__unconfirmed=True)
        | Q(trial__assignment__state=Assignment.State.WORKING)
        | races.unfinished("trial__assignment")
    )
    slots = slots_read(study, look)
    if slots.filter(unsure).exists():
        return None
    return list(slots.order_by("id").values_list("trial", flat=True))


def slots_dealt(study: Study) -> QuerySet[Slot]:
    """Select the slots that work is dealt from.

    Somebody who may still work after a stop gets retired slots, of the parts that no look has read.
    """
    if study.state == Study.State.STOPPED and (stop := early_stop(study)):
        return study.slots.filter(id__gt=ends_of(study)[stop.number - 1])
    return study.slots.filter(retired=False)


def slots_wanted(study: Study) -> QuerySet[Slot]:
    """Select the slots that must be filled whatever a look decides."""
    part = next_look(study)
    return slots_through(study, part) if part else study.slots.all()


def need_of(study: Study) -> Need | None:
    """Count the workers that it needs before its next look, and at most, while it has looks to come."""
    if not (part := next_look(study)):
        return None
    now, ends = slots_through(study, part), ends_of(study)
    later = [slots_through(study, n + 1).filter(id__gt=ends[n - 1]) for n in range(part, len(ends))]
    each = [
        races.workers_needed(study, slots) for slots in (now, *later, study.slots.filter(id__gt=ends[-1]))
    ]
    # Hands are full until fewer pictures are left than a hand holds. From then on, each takes them all.
    lacking = races.lacking_by_picture(study.slots.all())
    by_hands = lacking.total() // study.design["batch"] + max(lacking.values(), default=0)
    return Need(each[0], min(sum(each), by_hands))
