from django import template
from django.urls import reverse

from analysis.messages import on_page
from evalsite.crowd.models import Subject

register = template.Library()
register.filter("on_page", on_page)


@register.simple_tag
def subject_tabs(subject: Subject) -> list[tuple[str, str]]:
    overview, workers, pay, write_up = (
        reverse(route, args=[subject.name]) for route in ("overview", "workers", "pay", "write-up")
    )
    return [
        ("Overview", overview),
        ("Workers", workers),
        ("Pay", pay),
        ("Results", subject.report_address),
        ("Write-up", write_up),
    ]
