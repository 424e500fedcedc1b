"""What a researcher does to a study or a game: draft, open, pause and close it."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django.utils import timezone

from analysis.messages import Remedy
from evalsite.audit.log import record
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.records import Progress
from evalsite.corpus.screen_copies import ScreenCopy, copies_of, make_all
from evalsite.corpus.system_names import expand_systems
from evalsite.crowd.changes import marks_of, require_read, unread_in
from evalsite.crowd.languages.designs import translated, with_catalogue_frozen
from evalsite.crowd.models import Subject
from evalsite.crowd.signals import state_changed
from evalsite.crowd.subjects import changing, find, kind_for, kind_of, require_name_free
from evalsite.errors import InputError
from evalsite.storage.database import writing

State = Subject.State


class Opening(NamedTuple):
    """The opening of a draft, in steps, so that the slow one holds no lock."""

    copies: dict[int, ScreenCopy]
    """Of the pictures that must be ready first, by their primary keys."""
    finish: Callable[[], Subject]

    def prepare(self, progress: Progress = lambda *_: None) -> None:
        make_all(self.copies.values(), progress)


def with_systems_named(design: Any) -> Any:
    """Spell out a file's sweeps and patterns, so that a system which is added later changes nothing."""
    return design.model_copy(update={"systems": expand_systems(find_dataset(design.dataset), design.systems)})


def save_draft(design: Any, earlier: Subject | None = None) -> Any:
    """Store a design as a draft, in place of any draft of that name, and give its plan.

    If the design is a change to `earlier`, that draft must still be as it was read.
    """
    kind, design = kind_for({"task": design.task}), translated(design)
    return store_plan(kind.plan(design if earlier else with_systems_named(design)), earlier)


def store_plan(plan: Any, earlier: Subject | None = None) -> Any:
    """Do the quick part of `save_draft`, for a design that has been drawn already."""
    design, model = plan.design, kind_for({"task": plan.design.task}).model
    with writing():
        require_name_free(design.name, model)
        draft = model.objects.select_for_update().filter(name=design.name).first()
        if earlier and (draft is None or (draft.pk, draft.design) != (earlier.pk, earlier.design)):
            raise InputError(f"{earlier.name!r} was changed or deleted meanwhile. Look at it again.")
        if draft and draft.state != State.DRAFT:
            frozen = f"The {model.noun} {design.name!r} has been opened, so it is frozen."
            raise InputError(f"{frozen} Use another name.", field="name")
        draft = draft or model(name=design.name, key=secrets.token_hex(16))
        draft.dataset, draft.design = plan.dataset, plan.design.model_dump()
        draft.save()
    return plan


def plan_for(draft: Subject) -> Any:
    kind = kind_of(draft)
    return kind.plan(kind.design(draft.design))


def open_subject(name: str, *, reopen: bool = False, skip_review: bool = False) -> Subject:
    """Freeze a draft and let people in, or resume after a pause."""
    seen = find(name)
    if seen.state != State.DRAFT:
        return _open(seen, None, {}, reopen=reopen)
    opening = plan_opening(seen, reopen=reopen, skip_review=skip_review)
    opening.prepare()
    return opening.finish()


def plan_opening(draft: Subject, *, reopen: bool = False, skip_review: bool = False) -> Opening:
    plan = plan_for(draft)
    if draft.reviewed and not skip_review:  # Said early too, so that nobody waits for pictures in vain.
        require_read(draft, kind_of(draft).outline(plan).exhibits)
    copies = copies_of(kind_of(draft).first_pictures(plan))
    files = {picture: copy.name for picture, copy in copies.items()}
    return Opening(copies, partial(_open, draft, plan, files, reopen=reopen, skip_review=skip_review))


def _open(
    seen: Subject, plan: Any, files: dict[int, str], *, reopen: bool, skip_review: bool = False
) -> Subject:
    kind, it = kind_of(seen), f"The {seen.noun} {seen.name!r}"
    with changing(find(seen.name, type(seen))) as subject:
        _require_unended(subject)
        if (was_closed := subject.state == State.CLOSED) and not reopen:
            remedy = Remedy("Add --reopen", "Reopen it")
            raise InputError(f"{it} is closed. ", remedy, f" to {kind.reason_to_reopen}.")
        if subject.state == State.DRAFT:
            if plan is None or subject.design != seen.design:
                raise InputError(f"{it} was changed while it was being opened. Open it again.")
            if subject.reviewed:
                _check_review(subject, plan, skip_review)
            subject.design = with_catalogue_frozen(subject.design)
            kind.freeze(subject, plan, files)
            subject.notes, subject.opened_at, subject.reviewed = plan.notes, timezone.now(), {}
        subject.state = State.OPEN
        subject.save()
        kind.resume(subject, was_closed)
    return _announced(subject)


def _require_unended(subject: Subject) -> None:
    if kind_of(subject).has_ended(subject):
        it = f"The {subject.noun} {subject.name!r} was stopped by one of its looks, and that is final. "
        raise InputError(it, Remedy(f"`{subject.noun} extend` adds", "Extend it to add"), " a further wave.")


def _check_review(draft: Subject, plan: Any, skip_review: bool) -> None:
    """Make sure that the plan which is about to be frozen is the present one, and has been reviewed."""
    frozen, present = (kind_of(draft).outline(each).exhibits for each in (plan, plan_for(draft)))
    if not skip_review:
        require_read(draft, present)
    if marks_of(frozen) != marks_of(present):
        raise InputError(f"The texts of {draft.name!r} changed while it was being opened. Open it again.")
    if unread := unread_in(draft, frozen):
        record(draft.name, f"Opened it without a review of the targets that had changed: {len(unread):,}.")


def pause_subject(name: str) -> Subject:
    """Let nobody new in. Those at work can finish."""
    with changing(find(name)) as subject:
        subject.require_opened()
        if subject.state == State.CLOSED:
            raise InputError(f"The {subject.noun} {name!r} is closed.")
        _require_unended(subject)
        subject.state = State.PAUSED
        subject.save()
    return _announced(subject)


def close_subject(name: str) -> Subject:
    """Fix the results. Those at work get their completion code at their next step."""
    with changing(find(name)) as subject:
        subject.require_opened()
        kind_of(subject).close(subject)
    kind_of(subject).decide(subject)
    return _announced(subject)


def _announced(subject: Subject) -> Subject:
    """Tell the packages above, outside any transaction, since one may wait for a crowd service."""
    state_changed.send(type(subject), subject=subject)
    return subject
