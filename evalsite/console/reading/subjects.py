"""Finding the study or game whose results are asked for."""

from django.http import Http404
from django.urls import reverse

from evalsite.console.pages import subject_named
from evalsite.game.models import Game
from evalsite.studies.models import Study


def opened_named(name: str) -> Study | Game:
    subject = subject_named(name)
    if subject.state == Study.State.DRAFT:
        raise Http404
    return subject


def results_address(subject: Study | Game) -> str:
    return reverse("game-report" if isinstance(subject, Game) else "report", args=[subject.name])
