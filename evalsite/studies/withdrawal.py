"""A worker's taking back their consent, and erasing a study's copies of texts that its dataset has lost."""

import secrets
from collections.abc import Iterator
from datetime import datetime

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.erasure import PLACEHOLDER
from evalsite.audit.log import record
from evalsite.corpus.models import HUMAN
from evalsite.corpus.withdrawal import Losses, Lost
from evalsite.crowd.kind import Held
from evalsite.crowd.names import pseudonym
from evalsite.crowd.subjects import changing
from evalsite.crowd.withdrawal import ACTOR, MAKERS, log_withdrawal
from evalsite.storage.caches import forget_answers
from evalsite.studies import leases, parts
from evalsite.studies.models import (
    Answer,
    Assignment,
    QuestionnaireReply,
    Slot,
    Stimulus,
    Study,
    Trial,
    Wave,
    Worker,
)
from evalsite.studies.sides import renamed, writers_of


def withdraw(worker: Worker, erase: bool = False) -> None:
    """End their part, and cut the tie to their browser. `erase` deletes their answers and reopens the slots.

    Assignments stay, with their codes and times, since the worker may be owed for them. Their reply to the
    questionnaire goes in any case.
    """
    with changing(worker.study) as study:
        # First, since a lapse applies the exclusion rules, and those must not read answers that are to go.
        worker.key, worker.withdrew, worker.erased = secrets.token_hex(32), True, erase
        worker.save(update_fields=["key", "withdrew", "erased"])
        leases.lapse(study, worker.assignments.all())
        unfinished = worker.assignments.filter(finished_at=None)
        unfinished.update(state=Assignment.State.WITHDRAWN, finished_at=timezone.now())
        had_replied, _ = QuestionnaireReply.objects.filter(worker=worker).delete()
        if erase:
            _erase(study, worker)
        if erase or had_replied:
            forget_answers()
        log_withdrawal(study.name, pseudonym(worker.number, study.simulated), erase=erase)


def _erase(study: Study, worker: Worker) -> None:
    stimuli = list(worker.trials.values_list("stimulus", flat=True))
    Slot.objects.filter(trial__worker=worker).update(trial=None)
    Answer.objects.filter(trial__worker=worker).delete()
    worker.trials.all().delete()
    worker.exclusions.all().delete()
    worker.excluded = worker.unconfirmed = False
    worker.save(update_fields=["excluded", "unconfirmed"])
    if study.state != Study.State.CLOSED:
        leases.pass_on(Trial.objects.filter(stimulus__in=stimuli))


def erase_stimuli(study: Study, losses: Losses) -> bool:
    """Erase the study's copies of the lost texts, and give whether there were any.

    A closed study or an ended wave keeps its numbers. Any other stimulus could be shown again, so it goes.
    """
    if not _without_lost_texts(study, losses) and not _erased_in(study).exists():
        return False
    with changing(study) as study:
        if changed := _without_lost_texts(study, losses):
            Stimulus.objects.bulk_update(changed, ["texts", "erased"])
            Study.objects.filter(pk=study.pk).update(erasures=F("erasures") + 1)
            going = _to_drop(study).filter(pk__in=[each.pk for each in changed]).count()
            fates = {0: "Their judgments still count", len(changed): "They are left out"}
            fate = fates.get(going, f"{going:,} of them are left out")
            record(
                study.name, f"Stimuli whose text a player has had erased: {len(changed):,}. {fate}.", ACTOR
            )
        _stop_showing(_to_drop(study))
    return bool(changed)


def _erased_in(study: Study) -> QuerySet[Stimulus]:
    return Stimulus.objects.filter(target__study=study, erased=True)


def _to_drop(study: Study) -> QuerySet[Stimulus]:
    if study.state == Study.State.CLOSED:
        return Stimulus.objects.none()
    ended = study.slots.filter(stimulus__erased=True).exclude(pk__in=parts.slots_dealt(study).values("pk"))
    return _erased_in(study).exclude(pk__in=list(ended.values_list("stimulus", flat=True)))


def _without_lost_texts(study: Study, losses: Losses) -> list[Stimulus]:
    """The stimuli that must change, unsaved. A text that another system wrote too is that system's own."""
    changed = []
    there = Stimulus.objects.filter(target__study=study, target__picture__in=losses.pictures)
    for stimulus in there.select_related("target"):
        said = writers_of(stimulus.texts, renamed(stimulus.systems, study.label) or [HUMAN])
        picture = stimulus.target.picture_id
        texts = [PLACEHOLDER if losses.include(text, systems, picture) else text for text, systems in said]
        if texts != stimulus.texts:
            stimulus.texts, stimulus.erased = texts, True
            changed.append(stimulus)
    return changed


def _stop_showing(stimuli: QuerySet[Stimulus]) -> None:
    """Answers stay stored. A worker who has yet to begin one of these has that much less to do."""
    Slot.objects.filter(stimulus__in=stimuli).delete()
    for trial in Trial.objects.filter(stimulus__in=stimuli, answered=0).order_by("-position"):
        trial.delete()
        later = Trial.objects.filter(assignment=trial.assignment_id, position__gt=trial.position)
        for key in later.order_by("position").values_list("pk", flat=True):
            Trial.objects.filter(pk=key).update(position=F("position") - 1)
        Assignment.objects.filter(pk=trial.assignment_id).update(size=F("size") - 1)


def frozen_texts(pictures: list[int], since: datetime) -> Iterator[Held]:
    wave = Wave.objects.filter(study=OuterRef("target__study"), number=OuterRef("target__wave"))
    is_later = Q(target__study__opened_at__gte=since) | Q(Exists(wave.filter(opened_at__gte=since)))
    later = Stimulus.objects.filter(is_later, target__picture__in=pictures)
    rows = later.values_list(
        *("target__study__name", "target__study__origins", "target__study__labels"),
        "target__source__object__source_id",
        *("target__study__dataset", "systems", "target__picture", "texts"),
    )
    for name, origins, labels, thing, dataset, systems, picture, texts in rows:
        for text, system in ((text, name) for text, names in writers_of(texts, systems) for name in names):
            if system != HUMAN and MAKERS.isdisjoint(origins.get(system, ())):
                label = labels.get(system, system)
                holder = f"the system {label} in the study {name}"
                yield Held(holder, thing, Lost(dataset, label, picture, text))
