"""Adding a wave to a study. The choices travel in the address, and show the wave before a POST adds it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from analysis.messages import on_page
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.drafts.views.review import PAGE, with_objects
from evalsite.console.pages import Form, errors_flashed, errors_shown, found_or_404, paged
from evalsite.corpus.models import HUMAN
from evalsite.errors import InputError
from evalsite.jobs.tasks.open_wave import add_or_queue
from evalsite.recruiting.waves import how_to_recruit
from evalsite.reports.waves import waves_of
from evalsite.studies.looks import decide_due
from evalsite.studies.models import Study
from evalsite.studies.waves import asked
from evalsite.studies.waves.add import require_same
from evalsite.studies.waves.draw import WavePlan, plan_wave
from evalsite.studies.waves.needs import outline_of


def _systems(label: str, help_text: str) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(label=label, help_text=help_text, required=False, widget=widget)


class WaveForm(Form):
    targets = forms.IntegerField(
        label=asked.TARGETS.label, required=False, min_value=1, help_text="From each split, by the same draw."
    )
    targets_per_picture = forms.IntegerField(
        label=asked.PER_PICTURE.label,
        required=False,
        min_value=1,
        help_text="Raise it if pictures run short.",
    )
    drop = forms.CharField(
        label="Leave out", required=False, help_text="Targets' ids in the dataset, with commas between."
    )
    systems = _systems(asked.SYSTEMS.label, "They are judged on the targets that the study's results read.")
    against = _systems(
        asked.AGAINST.label,
        "They are judged afresh beside a new system. For more targets, no tick means all.",
    )

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data)
        own, held = study.systems, study.dataset.systems.order_by("name").values_list("name", flat=True)
        self.offer("systems", new := [each for each in (*held, HUMAN) if each not in own])
        self.offer("against", own)
        if not new:
            self.fields[
                "systems"
            ].help_text = "The dataset has no other system. Import or generate one first."

    def clean_drop(self) -> list[str]:
        return [name for each in self.cleaned_data["drop"].split(",") if (name := each.strip())]


@researchers_only
def page(request: HttpRequest, name: str) -> HttpResponse:
    study = found_or_404(name, Study)
    if study.state == Study.State.DRAFT:
        return redirect("draft", name)
    if request.method == "POST" and study.waves.filter(digest=_digest_in(request)).exists():
        return _added(request, study)  # The second of two clicks.
    decide_due(study)
    form, context = WaveForm(study, request.GET or None), waves_of(study)
    if form.is_valid():
        with errors_shown(form):
            wave = plan_wave(study, asked.Asked(**form.cleaned_data))
            if request.method == "POST":
                return _add(request, wave)
            context |= _shown(request, wave)
    return render(request, "console/studies/extend.html", context | {"study": study, "form": form})


def _digest_in(request: HttpRequest) -> str:
    digest = request.POST.get("digest", "")
    return digest if digest.isalnum() else ""


def _shown(request: HttpRequest, wave: WavePlan) -> dict[str, Any]:
    needs, notes, exhibits = outline_of(wave)
    flagged = [each.name for each in exhibits if each.flags]
    shown = paged(request, sorted(exhibits, key=lambda each: (not each.flags, not each.mentions)), PAGE)
    return {
        "wave": wave,
        "needs": [(f"{count:,}", what, detail) for count, what, detail in needs],
        "notes": list(map(on_page, notes)),
        "flagged": len(flagged),
        "without_flagged": ", ".join([*wave.asked.drop, *flagged]),
        "page": shown,
        "cards": with_objects(wave.study, list(shown)),
    }


def _add(request: HttpRequest, wave: WavePlan) -> HttpResponse:
    study, digest = wave.study, _digest_in(request)
    with errors_flashed(request):
        try:
            require_same(wave, digest)
            if job := add_or_queue(wave, reverse("overview", args=[study.name])):
                return redirect("job", job.pk)
        except InputError:
            if not study.waves.filter(digest=digest).exists():
                raise
        return _added(request, study)
    return redirect(request.get_full_path())


def _added(request: HttpRequest, study: Study) -> HttpResponse:
    study.refresh_from_db()
    messages.success(request, f"Wave {study.waves.count() + 1} is added. {on_page(how_to_recruit(study))}")
    return redirect("overview", study.name)
