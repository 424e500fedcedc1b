from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.crowd.subjects import find
from evalsite.jobs.foreground import see_through
from evalsite.jobs.listeners.registry import find_listener
from evalsite.jobs.listeners.resolving import Resolver
from evalsite.jobs.submit import submit
from evalsite.jobs.submit_listening import (
    add_listener_options,
    forecast_in_words,
    listening_job,
    texts_of_study,
)
from evalsite.studies.models import Study


class Command(commands.Command):
    help = "Have a model listener resolve a study's texts, so that its report sets that beside the workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        add_listener_options(parser, required=True)

    def handle(self, *, study: str, listener: str, queue: bool, **options: Any) -> str:
        found = find(study, Study)
        chosen = find_listener(found.dataset, listener, options["endpoint"])
        resolver = Resolver(chosen, found.dataset, texts_of_study(found))
        if resolver.can_score and not resolver.pending:
            return resolver.outcome()
        job = listening_job(
            resolver, f"Score the study {study}", {"study": found.pk}, options["device"], queue
        )
        if options["dry_run"]:
            return f"{forecast_in_words(resolver)} Nothing was started."
        if queue:
            self.stdout.write(forecast_in_words(resolver))
        return see_through(submit(job), queue)
