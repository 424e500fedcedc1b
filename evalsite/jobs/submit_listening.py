"""Asking a listener to score a split's systems, or a study's stimuli."""

from argparse import ArgumentParser
from typing import Any

from analysis.erasure import PLACEHOLDER
from analysis.messages import Message
from evalsite.corpus.options import ADD_PICTURES
from evalsite.errors import InputError
from evalsite.jobs.foreground import add_job_options
from evalsite.jobs.listeners.registry import as_arguments
from evalsite.jobs.listeners.resolving import Resolver
from evalsite.jobs.models import Job
from evalsite.jobs.submit import require_runner
from evalsite.studies.models import Stimulus, Study

LISTENER_HELP = "a trained listener (DATASET/NAME if it is another dataset's), or openai:MODEL"


def add_listener_options(parser: ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument("--listener", metavar="NAME", required=required, help=LISTENER_HELP)
    parser.add_argument("--endpoint", metavar="URL", help="the chat server of openai:MODEL")
    parser.add_argument("--dry-run", action="store_true", help="check the request, and count its calls")
    add_job_options(parser)


def texts_of_study(study: Study) -> list[tuple[int, str]]:
    """List the frozen texts that are judged, each with its target's primary key in the dataset."""
    study.require_opened()
    stimuli = Stimulus.objects.filter(target__study=study, role=Stimulus.Role.JUDGED).order_by("pk")
    rows = stimuli.values_list("target__source", "texts")
    return [(target, text) for target, texts in rows for text in texts if text != PLACEHOLDER]


def require_scorable(resolver: Resolver) -> None:
    if not resolver.can_score:
        lack = f"{resolver.listener.name} needs pictures, and these targets of {resolver.dataset} have none. "
        raise InputError(Message(lack, ADD_PICTURES, "."), field="listener")


def listening_job(resolver: Resolver, title: str, asked: dict[str, Any], device: str, queue: bool) -> Job:
    """Give the job for `submit`. `asked` has the key of a `study`, or the systems' `names` and `split`."""
    listener = resolver.listener
    require_scorable(resolver)
    if listener.needs_torch:
        require_runner(queue)
    arguments = asked | {
        "dataset": resolver.dataset.name,
        "listener": as_arguments(listener),
        "device": device,
    }
    return Job(
        kind=Job.Kind.SCORE,
        title=f"{title} with the listener {listener.name}",
        arguments=arguments,
        model=listener.model,
        needs_torch=listener.needs_torch,
        foreground=not queue,
    )


def forecast_in_words(resolver: Resolver) -> str:
    return (
        resolver.forecast()
        or f"{resolver.listener.name} has {len(resolver.pending):,} texts left to resolve."
    )
