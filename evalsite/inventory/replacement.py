"""What `corpus.store` needs in order to put other data under a dataset's name."""

from collections.abc import Iterable

from analysis.scores.model_scores import LISTENER
from evalsite.audit.log import record
from evalsite.corpus.expression_scores import forget_scorers
from evalsite.corpus.models import Dataset
from evalsite.crowd.changes import outdate_reviews
from evalsite.errors import InputError
from evalsite.inventory import leftovers, links
from evalsite.inventory.datasets import jobs_using, remove_contents
from evalsite.inventory.item import forget_results, named
from evalsite.jobs.models import Job


def uses_of(dataset: Dataset) -> list[str]:
    """Name whatever a replacement would lose or disturb. Drafts are drawn afresh, so they do not count."""
    return [
        *links.opened_among(links.subjects_on(dataset)),
        *named("system", dataset.systems.all()),
        *named("model", dataset.trained_models.all()),
        *(f"job {job.pk}" for job in jobs_using(dataset) if not job.ended),
    ]


def empty(dataset: Dataset) -> None:
    """Delete what the dataset holds, within the transaction that fills it again."""
    _begin(dataset, f"Replaced the dataset {dataset.name!r}.")
    remove_contents(dataset)
    forget_results()


def give_up_pictures(dataset: Dataset, files: Iterable[str]) -> None:
    """Let go of these stored pictures, within the transaction that attaches others in their place."""
    _begin(dataset, f"Replaced pictures of the dataset {dataset.name!r}.")
    leftovers.note(files)
    forget_scorers(dataset.scorers.filter(kind=LISTENER))


def heed_columns(dataset: Dataset, *, replaced: bool) -> None:
    """Follow a change of the dataset's further columns, within the transaction that makes it."""
    if replaced:
        _begin(dataset, f"Replaced columns of the dataset {dataset.name!r}.")
    else:
        # A zip that was packed earlier lacks them.
        links.remove_jobs(
            [job for job in jobs_using(dataset) if job.kind == Job.Kind.EXPORT_DATASET and job.ended]
        )
    forget_results()


def _begin(dataset: Dataset, line: str) -> None:
    links.lock_subjects_on(dataset)
    if uses := uses_of(dataset):
        raise InputError(f"The dataset {dataset.name!r} is now used by {', '.join(uses)}, so it stays.")
    links.remove_jobs(jobs_using(dataset))
    # Other pictures and boxes can have the same ids and texts.
    outdate_reviews(dataset)
    record("", line)
