"""Studies and games before they open, treated alike."""

from collections.abc import Collection, Mapping
from typing import Any

from evalsite.audit.log import record
from evalsite.crowd.kind import Outline
from evalsite.crowd.lifecycle import plan_for, save_draft
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import kind_for, kind_of
from evalsite.errors import InputError
from evalsite.game.design import GameDesign
from evalsite.storage.database import writing
from evalsite.studies.tasks.base import Task

Design = Task | GameDesign


def design_from(keys: Mapping[str, Any]) -> Design:
    design: Design = kind_for(keys).design(keys)
    return design


def plan_of(design: Design) -> object:
    return kind_for({"task": design.task}).plan(design)


def outline_of(draft: Subject) -> Outline:
    return kind_of(draft).outline(plan_for(draft))


def set_dropped(draft: Subject, dropped: Collection[str]) -> None:
    save_draft(design_from(draft.design | {"dropped": list(dropped)}))


def delete_draft(draft: Subject) -> None:
    with writing():
        found = type(draft).objects.select_for_update().filter(pk=draft.pk, state=Subject.State.DRAFT).first()
        if found is None:
            raise InputError(f"{draft.name!r} is no longer a draft, so it cannot be deleted.")
        found.delete()
        record(draft.name, "Deleted the draft.")
