"""The page that has a model listener resolve a study's texts."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evalsite.audit.log import record
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.pages import Form, errors_shown, named
from evalsite.console.speakers.listener_fields import chosen_listener, listener_fields
from evalsite.errors import InputError
from evalsite.jobs.listeners.registry import find_listener
from evalsite.jobs.listeners.resolving import Resolver
from evalsite.jobs.submit import submit
from evalsite.jobs.submit_listening import listening_job, texts_of_study
from evalsite.storage.caches import key_of
from evalsite.studies.models import Study


@researchers_only
def page(request: HttpRequest, name: str) -> HttpResponse:
    study, form = named(Study.with_reports(), name), Form(request.POST or None)
    form.fields |= listener_fields(study.dataset, "listener", "Listener", "It is never told the target.")
    context = {"study": study, "form": form}
    if form.is_valid():
        with errors_shown(form):
            chosen, endpoint = chosen_listener(form.cleaned_data, "listener")
            if not chosen:
                raise InputError("Choose a listener.", field="listener")
            listener = find_listener(study.dataset, chosen, endpoint)
            resolver = Resolver(listener, study.dataset, texts_of_study(study))
            asked = {"study": study.pk, "next": study.report_address}
            job = listening_job(resolver, f"Score the study {study.name}", asked, "auto", queue=True)
            # What costs money starts only once its forecast has been shown for these very settings.
            forecast, agreed = resolver.forecast(), key_of(job.arguments)
            if not forecast or request.POST.get("agreed") == agreed:
                job = submit(job)
                record("", f"Asked for job {job.pk}: {job.title}.")
                return redirect("job", job.pk)
            context |= {"forecast": forecast, "agreed": agreed}
    return render(request, "console/results/listener.html", context, status=400 if form.errors else 200)
