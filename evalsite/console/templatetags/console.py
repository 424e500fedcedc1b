from urllib.parse import quote

from django import template
from django.urls import reverse

from evalsite.game.models import Game
from evalsite.studies.models import Study

register = template.Library()


@register.simple_tag
def subject_tabs(subject: Study | Game) -> list[tuple[str, str]]:
    start = f"/studies/{quote(subject.name)}/"
    results = reverse("game-report" if isinstance(subject, Game) else "report", args=[subject.name])
    return [
        ("Overview", start),
        ("Workers", f"{start}workers/"),
        ("Pay", f"{start}pay/"),
        ("Results", results),
        ("Write-up", f"{start}write-up/"),
    ]
