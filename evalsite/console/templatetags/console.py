from django import template
from django.urls import reverse

from analysis.messages import on_page
from evalsite.console.results.subjects import results_address
from evalsite.game.models import Game
from evalsite.studies.models import Study

register = template.Library()
register.filter("on_page", on_page)


@register.simple_tag
def subject_tabs(subject: Study | Game) -> list[tuple[str, str]]:
    overview, workers, pay, write_up = (
        reverse(route, args=[subject.name]) for route in ("overview", "workers", "pay", "write-up")
    )
    results = results_address(subject)
    return [
        ("Overview", overview),
        ("Workers", workers),
        ("Pay", pay),
        ("Results", results),
        ("Write-up", write_up),
    ]
