"""How far a study or game has got, and letting people in or not."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from evalsite.audit.log import record
from evalsite.console.pages import Form, errors_flashed, errors_shown, paged
from evalsite.console.studies.subjects import of_opened
from evalsite.console.studies.wording import reworded, rewording
from evalsite.crowd.pace import RECENT
from evalsite.errors import InputError
from evalsite.game import complaints, to_dataset
from evalsite.game import lifecycle as game_lifecycle
from evalsite.game import progress as game_progress
from evalsite.game.counted_expressions import omission_of
from evalsite.game.models import Game
from evalsite.recruiting import publishing, unlisting
from evalsite.crowd.models import Subject
from evalsite.storage.database import writing
from evalsite.studies import lifecycle, progress
from evalsite.studies.models import Study
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.simulation.spammers import MOST_SPAMMERS

SIMULATING_SECONDS = 5
"""For one request. The page asks again until the study is full."""

CHANGES = {
    "pause": ("Paused", "Nobody new can join, and those at work can finish."),
    "resume": ("Resumed", "People can join again."),
    "close": ("Closed", "The results are final."),
    "reopen": ("Reopened", "People can join again."),
}


class SimulationForm(Form):
    spammers = forms.IntegerField(
        label="Workers who do not try (%)",
        required=False,
        min_value=0,
        max_value=round(100 * MOST_SPAMMERS),
        help_text="To see how many of them your checks catch. Empty: none.",
    )


class DatasetForm(Form):
    dataset = forms.CharField(label="Name of the new dataset", max_length=100)


@of_opened
def page(request: HttpRequest, subject: Subject) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    form = (
        DatasetForm(posted)
        if isinstance(subject, Game)
        else SimulationForm(posted, initial=request.GET.dict())
    )
    if form.is_valid():
        with errors_shown(form, "dataset" if isinstance(subject, Game) else None), rewording():
            if isinstance(subject, Game):
                return _store_dataset(request, subject, form.cleaned_data["dataset"])
            return _simulate(request, subject, form.cleaned_data["spammers"] or 0)
        subject.refresh_from_db()
    context = {
        "study": subject,
        "form": form,
        "is_published": publishing.open_posting(subject.name) is not None,
    }
    facts = _of_game(request, subject) if isinstance(subject, Game) else _of_study(request, subject)
    return render(request, "console/studies/overview.html", context | facts)


def _of_study(request: HttpRequest, study: Study) -> dict[str, Any]:
    made = progress.progress_of(study)
    is_full = made.is_complete
    may_simulate = study.state == Study.State.OPEN and not is_full and (study.simulated or not made.workers)
    return {
        "progress": made,
        "is_full": is_full,
        "time_left": _time_left(study, is_full, progress.time_left(study, made)),
        "link": lifecycle.join_link(study),
        "may_simulate": may_simulate,
        "is_filling": may_simulate and study.simulated and "filling" in request.GET and not request.POST,
    }


def _of_game(request: HttpRequest, game: Game) -> dict[str, Any]:
    made = game_progress.progress_of(game)
    is_full = made.verified >= made.wanted and made.judgments >= made.judgments_wanted
    return {
        "is_game": True,
        "progress": made,
        "is_full": is_full,
        "time_left": _time_left(game, is_full, game_progress.time_left(game, made)),
        "link": game_lifecycle.join_link(game),
        "omission": omission_of(game),
        "page": paged(request, complaints.reported_in(game), 20),
    }


def _time_left(subject: Subject, is_full: bool, left: timedelta | None) -> tuple[str, str]:
    """A figure, and what it rests on."""
    recent = f"the last {RECENT // timedelta(minutes=1)} minutes"
    if is_full:
        return "None", "It is full."
    if subject.state != Study.State.OPEN:
        return "Unknown", f"It is {subject.state}."
    if left is None:
        return "Unknown", f"Too little work in {recent} to tell a pace."
    minutes = max(1, round(left / timedelta(minutes=1)))
    return (
        f"About {minutes} min" if minutes < 120 else f"About {minutes / 60:,.0f} h",
        f"At the pace of {recent}.",
    )


def _simulate(request: HttpRequest, study: Study, percent: int) -> HttpResponse:
    if publishing.open_posting(study.name):
        raise InputError(
            "It is published for people, whom simulated workers would lock out. Copy the design."
        )
    seed = f"{study.workers.count()}:"
    has_ended = fill_directly(study.name, spammers=percent / 100, seed=seed, seconds=SIMULATING_SECONDS)
    if not study.simulated:
        _log(study, "Let simulated workers in, which closed it to people.")
    made = progress.progress_of(study)
    if not has_ended and made.free:
        return redirect(f"{reverse('overview', args=[study.name])}?filling&spammers={percent}")
    messages.success(request, f"Simulated workers have made {made.filled:,} of {made.slots:,} judgments.")
    return redirect("overview", study.name)


def _store_dataset(request: HttpRequest, game: Game, name: str) -> HttpResponse:
    dataset = to_dataset.store_harvest(game, name).dataset
    messages.success(request, f"The verified expressions of {game.name} are stored as {dataset.name}.")
    for note in filter(None, [omission_of(game), *to_dataset.harvest_warnings(dataset)]):
        messages.warning(request, reworded(note))
    return redirect("dataset", dataset.pk)


def _log(subject: Subject, text: str) -> None:
    with writing():
        record(subject.name, text)


@require_POST
@of_opened
def change_state(request: HttpRequest, subject: Subject) -> HttpResponse:
    change, is_game = request.POST.get("change", ""), isinstance(subject, Game)
    with errors_flashed(request), rewording():
        if change == "pause":
            (game_lifecycle.pause_game if is_game else lifecycle.pause_study)(subject.name)
        elif change == "close":
            (game_lifecycle.close_game if is_game else lifecycle.close_study)(subject.name)
        elif change in CHANGES:
            (game_lifecycle.open_game if is_game else lifecycle.open_study)(
                subject.name, reopen=change == "reopen"
            )
        else:
            raise InputError("Choose whether to pause, resume, close or reopen it.")
        done, effect = CHANGES[change]
        _log(subject, f"{done} it.")
        messages.success(request, f"{done}. {effect}")
        subject.refresh_from_db()
        if unlisting.is_still_up(subject):
            messages.warning(request, reworded(unlisting.STILL_UP))
    return redirect("overview", subject.name)


@require_POST
@of_opened
def restore(request: HttpRequest, subject: Subject) -> HttpResponse:
    key = request.POST.get("expression", "")
    with errors_flashed(request), rewording():
        if not isinstance(subject, Game) or not key.isdecimal() or len(key) > 18:
            raise InputError("Choose a reported expression.")
        text = complaints.restore(subject, int(key)).text
        _log(subject, f"Restored the reported expression {key}.")
        messages.success(request, f"Restored “{text}”.")
    return redirect("overview", subject.name)
