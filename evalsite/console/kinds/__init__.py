"""What the console's pages do differently for a study and for a game. Templates are in `console/kinds/`."""

from typing import Any

from django.utils.module_loading import import_string

from evalsite.console.kinds.base import Pages
from evalsite.crowd.models import Subject

PAGES = {"study": "evalsite.console.kinds.study.STUDY", "game": "evalsite.console.kinds.game.GAME"}


def pages_of(subject: Subject) -> Pages[Any]:
    pages: Pages[Any] = import_string(PAGES[subject.noun])
    return pages
