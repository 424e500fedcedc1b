"""Studies as a `crowd.kind.Kind`."""

from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.text import format_lazy

from evalsite.crowd.kind import Kind, if_still_there
from evalsite.crowd.subjects import locked
from evalsite.studies import draw, join_limits, leases, lifecycle, looks, parts, progress, protocol, races
from evalsite.studies.assets import page_of
from evalsite.studies.models import (
    FREE,
    Answer,
    Assignment,
    Exclusion,
    QuestionnaireReply,
    Stimulus,
    Study,
    Trial,
    Worker,
)
from evalsite.studies.needs import advice_on, outline_of
from evalsite.studies.questionnaire.step import COMMENT, NOTICE
from evalsite.studies.rules import rules_in_words
from evalsite.studies.status import facts_on
from evalsite.studies.study_file import parse_design
from evalsite.studies.tasks import task_of
from evalsite.studies.withdrawal import erase_stimuli, frozen_texts, withdraw

LAST_HANDS = 8
"""A study is running out once its free slots would fill fewer assignments than this."""


def _reinstate(worker: Worker) -> int:
    worker.excluded = False
    worker.save(update_fields=["excluded"])
    return leases.seat_late_answers(worker.trials.all(), even_retired=True)


def _has_free_work(study: Study) -> bool:
    lapsed = Q(trial__finished_at=None, trial__assignment__expires_at__lt=timezone.now())
    return study.slots.filter(Q(trial=None) | lapsed, retired=False).exists() or bool(races.abandoned(study))


def _admit(study: Study, nonce: str, address: str, holds_a_place: bool, was_invited: bool) -> dict[str, Any]:
    pay = Assignment.Pay.BY_SERVICE if holds_a_place else Assignment.Pay.BY_LINK
    token, step = protocol.join(study.key, nonce, address=address, pay=pay, was_invited=was_invited)
    return {"token": token, "step": step}


def _is_running_out(study: Study) -> bool:
    return not parts.slots_wanted(study).filter(FREE)[LAST_HANDS * study.design["batch"] :].exists()


def _release(study: Study, workers: QuerySet[Any, Any]) -> None:
    leases.lapse(locked(study), Assignment.objects.filter(worker__in=workers))


def _page(study: Study) -> tuple[str, dict[str, Any]]:
    template, context = page_of(study)
    if context["task"].has_questionnaire:
        consent = format_lazy("{}\n\n{}", context["consent"], NOTICE)
        context |= {"consent": consent, "longest_comment": COMMENT.max_length}
    return template, context


def _rows(study: Study) -> list[QuerySet[Any]]:
    return [
        study.slots.all(),
        _answers(study),
        *(
            model.objects.filter(worker__study=study)
            for model in (Trial, Assignment, Exclusion, QuestionnaireReply)
        ),
        study.workers.all(),
        Stimulus.objects.filter(target__study=study),
        study.targets.all(),
        study.looks.all(),
        study.waves.all(),
    ]


def _answers(study: Study) -> QuerySet[Answer]:
    return Answer.objects.filter(trial__worker__study=study)


def _at_work(study: Study) -> int:
    leased = Assignment.objects.filter(state=Assignment.State.WORKING, expires_at__gt=timezone.now())
    return leased.filter(worker__study=study).count()


STUDY = Kind[Study, Worker, draw.Plan](
    model=Study,
    reads=lambda keys: keys.get("task", "game") != "game",
    design=parse_design,
    draw=draw.make_plan,
    foresee=draw.foresee,
    outline=outline_of,
    advice=advice_on,
    facts=facts_on,
    first_pictures=lambda plan: plan.pictures,
    freeze=if_still_there(lifecycle.freeze),
    resume=lifecycle.resume,
    close=lifecycle.close,
    exclude=leases.exclude,
    reinstate=_reinstate,
    work="answers",
    reason_to_reopen="collect more judgments",
    withdraw=withdraw,
    erase_texts=erase_stimuli,
    frozen_texts=frozen_texts,
    rows=_rows,
    contents=lambda study: {"worker": study.workers.count(), "answer": _answers(study).count()},
    at_work=_at_work,
    progress=progress.progress_of,
    time_left=progress.time_left,
    tallies=progress.tallies_of,
    rules=lambda study: rules_in_words(task_of(study.design)),
    silent=lambda study: study.workers.exclude(trials__answers__id__gt=0),
    page=_page,
    guide="studies/worker/instructions.html",
    trials=lambda study: task_of(study.design).trials_per_assignment,
    needed=races.workers_needed,
    has_free_work=_has_free_work,
    admit=_admit,
    awaits_leases=lambda study: races.workers_needed(study) > 0,
    is_running_out=_is_running_out,
    require_share=join_limits.require_share,
    release=_release,
    settle=lambda study: leases.settle(locked(study)),
    decide=looks.decide_due,
    decide_soon=looks.decide_soon,
    is_replaceable=lambda worker: worker.study.slots.filter(FREE, stimulus__trials__worker=worker).exists(),
    need=parts.need_of,
    has_ended=lambda study: parts.early_stop(study) is not None and not study.waves.exists(),
)
