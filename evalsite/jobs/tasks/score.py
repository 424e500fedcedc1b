"""The job that has a listener resolve texts, and works out scores which are too slow for a page."""

from collections.abc import Callable
from itertools import count

from analysis.scores.registry import switched_on
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.score_cache import keep_scores
from evalsite.corpus.system_scores import texts_to_score
from evalsite.errors import InputError
from evalsite.jobs.listeners.registry import from_arguments
from evalsite.jobs.listeners.resolving import Resolver
from evalsite.jobs.models import Job
from evalsite.jobs.submit_listening import texts_of_study
from evalsite.studies.models import Study
from generators.observer import Observer


def score(job: Job, observer: Observer) -> Callable[[], str]:
    """Score `names` on `split` of `dataset`, or a `study`'s texts, with any `listener`.

    The arguments hold true or false for each optional metric.
    """
    asked, done = job.arguments, count()
    resolver = _resolver(job) if "listener" in asked else None
    scorer = resolver.run(asked["device"], observer) if resolver else None

    def progress() -> None:
        observer.progress("Systems scored", next(done), len(asked["names"]))

    # A command that waits for the listener makes its own report.
    if "names" in asked and not job.foreground:
        progress()
        dataset = find_dataset(asked["dataset"])
        keep_scores(dataset, asked["names"], asked["split"], switched_on(asked), progress, scorer)
    return resolver.outcome if resolver else lambda: "The scores are ready."


def _resolver(job: Job) -> Resolver:
    asked, dataset = job.arguments, find_dataset(job.arguments["dataset"])
    if "study" not in asked:
        texts = texts_to_score(dataset, asked["names"], asked["split"])
    elif study := Study.objects.filter(pk=asked["study"]).first():
        texts = texts_of_study(study)
    else:
        raise InputError("The study has been deleted.")
    return Resolver(from_arguments(dataset, asked["listener"]), dataset, texts)
