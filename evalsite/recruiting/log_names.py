"""Adding pseudonyms to the log as it is shown.

A stored line has only the service's id. Storing the pseudonym beside it would keep the link between a
person and their answers that a withdrawal cuts.
"""

from collections.abc import Iterable

from django.db.models.functions import Coalesce

from evalsite.audit.models import Action
from evalsite.recruiting import review
from evalsite.recruiting.log_lines import SUBMISSION
from evalsite.recruiting.models import Submission


def texts_of(actions: Iterable[Action]) -> list[tuple[Action, str]]:
    """Pair each action with its text, in which a submission's id is followed by its worker's pseudonym."""
    starts = [(action, SUBMISSION.match(action.text)) for action in actions]
    names = _names_of([start[1] for _, start in starts if start])
    return [
        (action, f"{start[0]} ({name}){action.text[start.end() :]}")
        if start and (name := names.get((action.subject, start[1])))
        else (action, action.text)
        for action, start in starts
    ]


def _names_of(ids: list[str]) -> dict[tuple[str, str], str]:
    """Look up pseudonyms, by the name of the study or game and the submission's id."""
    rows = Submission.objects.filter(remote_id__in=ids).select_related("visit__participant", "visit__player")
    named = rows.annotate(subject=Coalesce("posting__study__name", "posting__game__name"))
    return {(each.subject, each.remote_id): review.name_of(each) for each in named}
