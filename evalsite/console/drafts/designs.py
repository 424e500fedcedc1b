"""Studies and games before they open, treated alike."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from evalsite.audit.log import record
from evalsite.crowd.design_file import checked
from evalsite.crowd.review import Exhibit
from evalsite.errors import InputError
from evalsite.game import draw as game_planning
from evalsite.game import lifecycle as games
from evalsite.game import needs as game_needs
from evalsite.game.design import GameDesign
from evalsite.game.models import Game
from evalsite.storage.database import writing
from evalsite.studies import draw, needs
from evalsite.studies import lifecycle as studies
from evalsite.studies.models import Study
from evalsite.studies.study_file import parse_design
from evalsite.studies.tasks.base import Task

Design = Task | GameDesign


class Outline(NamedTuple):
    needs: list[tuple[int, str, str]]
    notes: list[str]
    exhibits: list[Exhibit]


def design_from(keys: Mapping[str, Any]) -> Design:
    """Only a game's file may leave out `task`."""
    return checked(GameDesign, keys) if keys.get("task", "game") == "game" else parse_design(keys)


def plan_of(design: Design) -> draw.Plan | game_planning.Plan:
    return game_planning.make_plan(design) if isinstance(design, GameDesign) else draw.make_plan(design)


def outline_of(draft: Study | Game) -> Outline:
    plan = plan_of(design_from(draft.design))
    if isinstance(plan, draw.Plan):
        return Outline(needs.needs_of(plan), needs.notes_of(plan), needs.exhibits_of(plan))
    return Outline(game_needs.needs_of(plan), plan.notes, game_needs.exhibits_of(plan))


def save_draft(design: Design) -> None:
    if isinstance(design, GameDesign):
        games.create_game(design)
    else:
        studies.create_study(design)


def set_dropped(draft: Study | Game, dropped: Collection[str]) -> None:
    save_draft(design_from(draft.design | {"dropped": list(dropped)}))


def delete_draft(draft: Study | Game) -> None:
    with writing():
        found = type(draft).objects.select_for_update().filter(pk=draft.pk, state=Study.State.DRAFT).first()
        if found is None:
            raise InputError(f"{draft.name!r} is no longer a draft, so it cannot be deleted.")
        found.delete()
        record(draft.name, "Deleted the draft.")
