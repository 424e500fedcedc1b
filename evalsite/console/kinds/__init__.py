"""What the console's pages do differently for a study and for a game. Templates are in `console/kinds/`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, cast

from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import import_string

from evalsite.console.pages import Form
from evalsite.corpus.models import Object
from evalsite.crowd.kind import S
from evalsite.crowd.models import Subject
from evalsite.crowd.preview import Sitting

PAGES = {"study": "evalsite.console.kinds.study.STUDY", "game": "evalsite.console.kinds.game.GAME"}

Row = dict[str, Any]


class Column(NamedTuple):
    key: str
    label: str
    meaning: str
    style: str = ","


CHECKS = Column("passing", "Checks passed", "Hidden items whose answer is known.")
MINUTES = Column("minutes", "Minutes", "From starting to the completion code.", ".1f")


@dataclass(frozen=True)
class Pages(Generic[S]):
    objects: Callable[[list[int]], dict[int, Object]]
    """Finds the objects of a draft's exhibits, by the exhibits' keys."""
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
    scene: tuple[str, ...]
    """What its targets are called, and where they keep their id, their picture's size and their box."""
    faulty_field: str | None = None
    """Where `form` shows an error that names no field."""


def pages_of(subject: Subject) -> Pages[Any]:
    return cast(Pages[Any], import_string(PAGES[subject.noun]))
