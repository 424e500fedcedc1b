"""How far a study or game has got, and letting people in or not."""

from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from analysis.messages import on_page
from evalsite.audit.log import record
from evalsite.console.kinds import pages_of
from evalsite.console.pages import errors_flashed, errors_shown, of_opened
from evalsite.crowd import lifecycle
from evalsite.crowd.models import Subject
from evalsite.crowd.pace import RECENT
from evalsite.crowd.subjects import kind_of
from evalsite.errors import InputError
from evalsite.game import complaints
from evalsite.game.models import Game
from evalsite.recruiting import publishing, unlisting
from evalsite.storage.database import writing

CHANGES = {
    "pause": ("Paused", "Nobody new can join, and those at work can finish."),
    "resume": ("Resumed", "People can join again."),
    "close": ("Closed", "The results are final."),
    "reopen": ("Reopened", "People can join again."),
}


@of_opened
def page(request: HttpRequest, subject: Subject) -> HttpResponse:
    kind, pages = kind_of(subject), pages_of(subject)
    if problem := kind.decide(subject):
        messages.warning(request, problem)
    form = pages.form(request.POST if request.method == "POST" else None, initial=request.GET.dict())
    if form.is_valid():
        with errors_shown(form, pages.faulty_field):
            return pages.submit(request, subject, form.cleaned_data)
        subject.refresh_from_db()
    made = kind.progress(subject)
    context = {
        "study": subject,
        "form": form,
        "is_published": publishing.open_posting(subject.name) is not None,
        "progress": made,
        "is_full": made.is_complete,
        "has_ended": kind.has_ended(subject),
        "time_left": _time_left(subject, made.is_complete, kind.time_left(subject, made)),
    } | pages.overview(request, subject, made)
    return render(request, f"console/kinds/{subject.noun}/overview.html", context)


def _time_left(subject: Subject, is_full: bool, left: timedelta | None) -> tuple[str, str]:
    """Give the time left as a figure, and what that rests on."""
    recent = f"the last {RECENT // timedelta(minutes=1)} minutes"
    if kind_of(subject).has_ended(subject):
        return "None", "One of its looks has stopped it."
    if is_full:
        return "None", "It is full."
    if subject.state != Subject.State.OPEN:
        return "Unknown", f"It is {subject.state}."
    if left is None:
        return "Unknown", f"Too little work in {recent} to tell a pace."
    may_stop = kind_of(subject).need(subject) is not None
    minutes = max(1, round(left / timedelta(minutes=1)))
    return (
        f"About {minutes} min" if minutes < 120 else f"About {minutes / 60:,.0f} h",
        f"At the pace of {recent}{', unless a look stops it sooner' if may_stop else ''}.",
    )


def _log(subject: Subject, text: str) -> None:
    with writing():
        record(subject.name, text)


@require_POST
@of_opened
def change_state(request: HttpRequest, subject: Subject) -> HttpResponse:
    change = request.POST.get("change", "")
    with errors_flashed(request):
        if change == "pause":
            lifecycle.pause_subject(subject.name)
        elif change == "close":
            lifecycle.close_subject(subject.name)
        elif change in CHANGES:
            lifecycle.open_subject(subject.name, reopen=change == "reopen")
        else:
            raise InputError("Choose whether to pause, resume, close or reopen it.")
        done, effect = CHANGES[change]
        _log(subject, f"{done} it.")
        messages.success(request, f"{done}. {effect}")
        subject.refresh_from_db()
        if unlisting.is_still_up(subject):
            messages.warning(request, on_page(unlisting.STILL_UP))
    return redirect("overview", subject.name)


@require_POST
@of_opened
def restore(request: HttpRequest, subject: Subject) -> HttpResponse:
    key = request.POST.get("expression", "")
    with errors_flashed(request):
        game = Game.objects.filter(name=subject.name).first()
        if not (game and key.isdecimal() and len(key) <= 18):
            raise InputError("Choose a reported expression.")
        text = complaints.restore(game, int(key)).text
        _log(subject, f"Restored the reported expression {key}.")
        messages.success(request, f"Restored “{text}”.")
    return redirect("overview", subject.name)
