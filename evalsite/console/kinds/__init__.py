"""What the console's pages do differently for a study and for a game. Templates are in `console/kinds/`."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, cast

from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import import_string

from evalsite.console.pages import Form
from evalsite.corpus.models import Dataset, Object
from evalsite.crowd.design import Labels, Preset
from evalsite.crowd.kind import S
from evalsite.crowd.models import Subject
from evalsite.crowd.preview import Sitting
from evalsite.game.design import GameDesign
from evalsite.studies.tasks.base import Task

PAGES = {"study": "evalsite.console.kinds.study.STUDY", "game": "evalsite.console.kinds.game.GAME"}

Row = dict[str, Any]
Design = Task | GameDesign


class Column(NamedTuple):
    key: str
    label: str
    meaning: str
    style: str = ","


CHECKS = Column("passing", "Checks passed", "Hidden items whose answer is known.")
MINUTES = Column("minutes", "Minutes", "From starting to the completion code.", ".1f")


class DesignType(NamedTuple):
    """What the editor needs for the designs with one value of `task`."""

    noun: str
    preset: Preset
    shape: type[Design]
    sections: dict[str, Labels]
    first_designs: Callable[[dict[str, Any], Dataset], list[dict[str, Any]]]
    """Given a name, task and dataset, gives the further keys of each design to try, from the largest down."""
    needs_texts: bool
    """Whether it must name splits and systems, and so needs a dataset that has expressions."""
    helps: dict[str, str]
    """What to say beside the ticks of `splits` and `systems`."""


@dataclass(frozen=True)
class Pages(Generic[S]):
    design_types: Callable[[], dict[str, DesignType]]
    objects: Callable[[list[int]], dict[int, Object]]
    """Finds the objects of a draft's exhibits, by the exhibits' keys."""
    names_in: Callable[[Collection[int]], Iterable[str]]
    """Gives the name, as `dropped` lists it, of all that could be drawn from the pictures with these keys."""
    begin_preview: Callable[[Any, Callable[[int], str]], Sitting]
    """Takes a plan, and what gives a picture's address."""
    answer_preview: Callable[[S, Sitting, str, dict[str, Any]], dict[str, Any]]
    """Takes the name and the body of a call from the page, changes the sitting, and gives the reply."""

    form: type[Form]
    """The kind's own form on Overview."""
    submit: Callable[[HttpRequest, S, dict[str, Any]], HttpResponse]
    overview: Callable[[HttpRequest, S, Any], dict[str, Any]]
    """Gives what its `overview.html` needs, given its progress."""

    columns: Sequence[Column]
    """Those of the Workers tab."""
    rows: Callable[[S, Collection[int] | None], list[Row]]
    """Measures the members, or only those with these numbers if it `measures_singly`."""
    measures_singly: bool
    rules: Callable[[S], list[str]]
    """The rules of exclusion that the Workers tab lists."""
    work: str
    target_noun: str
    scenes: Callable[[S, list[str]], Iterable[Sequence[Any]]]
    """Gives the id, the picture's key, width and height, and the box of the targets with these ids."""
    faulty_field: str | None = None
    """Where `form` shows an error that names no field."""


def pages_of(subject: Subject) -> Pages[Any]:
    return cast(Pages[Any], import_string(PAGES[subject.noun]))


def design_types() -> dict[str, DesignType]:
    return {
        task: each for path in PAGES.values() for task, each in import_string(path).design_types().items()
    }
