"""The job that works out automatic scores which are too slow for a page, and keeps them for it."""

from collections.abc import Callable
from itertools import count

from analysis.scores.registry import switched_on
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.score_cache import keep_scores
from evalsite.jobs.models import Job
from generators.observer import Observer


def score(job: Job, observer: Observer) -> Callable[[], str]:
    """Score `names` on `split` of `dataset`. The arguments hold true or false for each optional metric."""
    asked, done = job.arguments, count()

    def progress() -> None:
        observer.progress("Systems scored", next(done), len(asked["names"]))

    progress()
    keep_scores(find_dataset(asked["dataset"]), asked["names"], asked["split"], switched_on(asked), progress)
    return lambda: "The scores are ready."
