"""The interface that studies and games stand behind. `evalsite.crowd.subjects` has the registry."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, NamedTuple, TypeVar

from django.db.models import QuerySet

from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.corpus.withdrawal import Losses, Lost
from evalsite.crowd.languages.designs import notes_on
from evalsite.crowd.models import Member, Subject
from evalsite.crowd.review import Exhibit
from evalsite.errors import InputError

S = TypeVar("S", bound=Subject)
M = TypeVar("M", bound=Member)
Plan = TypeVar("Plan", bound=Any)
"""A design's draw, which has `design`, `dataset`, `pictures` and `notes`."""


class Outline(NamedTuple):
    """What a draft needs and will show."""

    needs: list[tuple[int, str, str]]
    """How many, of what, and a detail."""
    notes: list[str]
    exhibits: list[Exhibit]


class Need(NamedTuple):
    """The members that a study with looks still needs, counting those at work."""

    now: int
    """Before its next look."""
    at_most: int
    """If no look stops it, and nobody is excluded."""


class Held(NamedTuple):
    """A text of an imported system, which may be a copy of a player's."""

    holder: str
    """The system, with the dataset, study or game that has the text, in words for the researcher."""
    thing: str
    lost: Lost
    expression: int | None = None
    """Its primary key, unless it is a frozen copy."""


def if_still_there(
    freeze: Callable[[S, Plan, dict[int, str]], None],
) -> Callable[[S, Plan, dict[int, str]], None]:
    """Make `freeze` refuse a plan whose dataset was replaced, or whose system was deleted, since the draw."""

    def checked(subject: S, plan: Plan, files: dict[int, str]) -> None:
        systems = {HUMAN, *subject.dataset.systems.values_list("name", flat=True)}
        if subject.dataset.created_at != plan.dataset.created_at or not systems.issuperset(subject.systems):
            raise InputError(
                f"The data of {subject.name!r} changed while it was being opened. Open it again."
            )
        freeze(subject, plan, files)

    return checked


@dataclass(frozen=True)
class Kind(Generic[S, M, Plan]):
    """All that differs between studies and games. `crowd.lifecycle` and `crowd.exclusions` do the rest."""

    model: type[S]

    reads: Callable[[Mapping[str, Any]], bool]
    """Whether a file with these keys is of this kind."""
    design: Callable[[Mapping[str, Any]], Any]
    draw: Callable[[Any, Dataset, bool], Plan]
    """Draws a design's targets, given whether to keep to the pictures that are held."""
    foresee: Callable[[Any, Dataset, Mapping[str, bool]], object]
    """Refuses a design that no pictures could save, nor any texts of the systems that are still to come.
    Those are given by name, with whether each will describe only the targets that have a picture now."""
    outline: Callable[[Plan], Outline]
    first_pictures: Callable[[Plan], Collection[int]]
    """Those that must be ready before it opens."""

    # These five are called with the subject locked.
    freeze: Callable[[S, Plan, dict[int, str]], None]
    """Stores a plan, given its first pictures' files by primary key."""
    resume: Callable[[S, bool], None]
    """Called once it is open, with whether it was closed before."""
    close: Callable[[S], None]
    exclude: Callable[[M, str], int]
    """Sets a member's work aside for a reason, and gives how many pieces that was."""
    reinstate: Callable[[M], int]
    """Gives how many pieces count again: those whose places are still free."""
    work: str
    """What messages call a member's work."""
    reason_to_reopen: str

    withdraw: Callable[[M, bool], None]
    """Ends a member's part, and erases their work if told to."""
    erase_texts: Callable[[S, Losses], bool]
    """Erases its copies of texts that its dataset has lost, and gives whether there were any."""
    frozen_texts: Callable[[list[int], datetime], Iterable[Held]]
    """What was frozen of imported systems for these pictures, since that moment."""

    rows: Callable[[S], list[QuerySet[Any]]]
    """All the rows that are deleted with it, each before those that it is found through."""
    contents: Callable[[S], dict[str, int]]
    """How many of what people gave it, by a noun in the singular."""
    at_work: Callable[[S], int]
    """How many members are at work now."""

    progress: Callable[[S], Any]
    """A dataclass of counts, with `is_complete`."""
    time_left: Callable[[S, Any], timedelta | None]
    tallies: Callable[[Collection[S]], dict[int, dict[str, int]]]
    """The main counts of many, by primary key, in a fixed number of queries."""
    rules: Callable[[S], list[str]]
    """What gets a member excluded, in words."""
    silent: Callable[[S], QuerySet[M]]
    """The members who joined and did nothing."""

    page: Callable[[S], tuple[str, dict[str, Any]]]
    """The template that members see, and all that it needs but a `key` to join with."""
    guide: str
    """The template of its instructions."""
    trials: Callable[[S], int]
    """How many stimuli or rounds earn a completion code."""
    needed: Callable[[S], int]
    """How many members must still finish, counting those at work. It errs low."""
    has_free_work: Callable[[S], bool]
    """Whether somebody who came now would get work that nobody else is doing."""
    admit: Callable[[S, str, str, bool, bool], dict[str, Any]]
    """Joins a paid member and gives the reply, with its `token`. The arguments are the nonce, the address,
    whether they hold a place on a service, and whether they were invited before a pause or a stop."""

    # A kind that leases no work to its members needs none of these.
    awaits_leases: Callable[[S], bool] = lambda _: False
    """Whether it still needs members, if only those who are at work."""
    is_running_out: Callable[[S], bool] = lambda _: False
    """Whether so little is free that a newcomer needs the leases of those who have left."""
    require_share: Callable[[S, str, int], None] = lambda *_: None
    """Refuses an address that holds too many leases, given how many paid places are free."""
    release: Callable[[S, QuerySet[Any, Any]], None] = lambda *_: None
    """Ends the leases of the members with these keys."""
    settle: Callable[[S], None] = lambda _: None
    """Gives out the places that depended on what a service has now said."""

    # A kind that never stops by itself needs none of these.
    decide: Callable[[S], str | None] = lambda _: None
    """Decides the looks that are due, outside any transaction. It never raises, but returns a problem."""
    decide_soon: Callable[[S], None] = lambda _: None
    """Starts the same for a member's request, which does not wait for it."""
    need: Callable[[S], Need | None] = lambda _: None
    """Gives None unless a look may yet stop it."""
    has_ended: Callable[[S], bool] = lambda _: False
    """Whether a look has left it no work to resume or reopen for."""
    is_replaceable: Callable[[M], bool] = lambda _: True
    """Whether others could do an excluded member's work again, which they cannot once its wave has ended."""

    advice: Callable[[Any], list[str]] = lambda _: []
    """Further notes on a new draft, given its design."""
    facts: Callable[[S, Any], dict[str, Any]] = lambda *_: {}
    """What its status has beside the name, the state, the link and the progress, which it is given."""

    harvests: Callable[[S], list[Dataset]] = lambda _: []
    """The datasets that were made of its members' texts."""
    copied_into: Callable[[S], list[str]] = lambda _: []
    """Phrases that name the systems which are copies of those texts."""

    def plan(self, design: Any) -> Plan:
        """Draw a design's targets, and add to the draw's notes those on its catalogue."""
        plan = self._draw_from_held(design)
        plan.notes.extend(notes_on(design.model_dump()))
        return plan

    def _draw_from_held(self, design: Any) -> Plan:
        """Draw from the pictures that are held. If the whole dataset's draw needs no others, it stands."""
        dataset = find_dataset(design.dataset)
        if absent := set(dataset.pictures.filter(file="").values_list("pk", flat=True)):
            with suppress(InputError):
                if absent.isdisjoint((whole := self.draw(design, dataset, False)).pictures):
                    return whole
        return self.draw(design, dataset, True)

    def plan_with_every_picture(self, design: Any) -> Plan:
        """Give the plan as it would be if no picture were missing."""
        return self.draw(design, find_dataset(design.dataset), False)
