"""What has changed in a draft since its review.

A draft is drawn afresh until it opens, so its texts follow the systems'. Its `reviewed` holds the marks of
all that it had when its review was `first` opened, and of the changes that the review has shown `since`.
"""

from collections.abc import Iterable, Sequence

from analysis.messages import Remedy
from evalsite.corpus.models import Dataset
from evalsite.crowd.models import Subject
from evalsite.crowd.review import Exhibit
from evalsite.crowd.subjects import changing, kinds
from evalsite.errors import InputError

MOST_QUOTED = 3


def marks_of(exhibits: Iterable[Exhibit]) -> set[str]:
    return {mark for each in exhibits for mark in each.marks}


def changed_in(draft: Subject, exhibits: Sequence[Exhibit]) -> list[Exhibit]:
    """Give the exhibits that are new, or have a new text, since the review began."""
    if not draft.reviewed:
        return []
    first = set(draft.reviewed["first"])
    return [each for each in exhibits if not each.marks <= first]


def unread_in(draft: Subject, exhibits: Sequence[Exhibit]) -> list[Exhibit]:
    """Give the changed exhibits that the review has yet to show."""
    read = {mark for marks in draft.reviewed.values() for mark in marks}
    return [each for each in changed_in(draft, exhibits) if not each.marks <= read]


def note_shown(draft: Subject, exhibits: Sequence[Exhibit], shown: Sequence[Exhibit]) -> None:
    """Record, in `draft` too, that a page of the review has shown some of its exhibits."""
    if draft.reviewed and not unread_in(draft, shown):
        return
    with changing(draft) as stored:
        if stored.state == Subject.State.DRAFT:
            reviewed = stored.reviewed or {"first": sorted(marks_of(exhibits)), "since": []}
            reviewed["since"] = sorted({*reviewed["since"], *marks_of(shown)} - {*reviewed["first"]})
            stored.reviewed = draft.reviewed = reviewed
            stored.save(update_fields=["reviewed"])


def outdate_reviews(dataset: Dataset) -> None:
    """Drop the marks of the dataset's reviewed drafts, so that all their targets count as changed."""
    for kind in kinds():
        drafts = kind.model.objects.filter(dataset=dataset, reviewed__has_key="first")
        drafts.update(reviewed={"first": [], "since": []})


def require_read(draft: Subject, exhibits: Sequence[Exhibit]) -> None:
    if not (unread := unread_in(draft, exhibits)):
        return
    quoted = "; ".join(
        " ".join([each.name, *(repr(text) for _, text in each.texts[:MOST_QUOTED])])
        for each in unread[:MOST_QUOTED]
    )
    raise InputError(
        f"The {draft.noun} {draft.name!r} is still a draft. ",
        f"Targets that are new, or have new text, since its review: {len(unread):,}",
        Remedy(
            f", such as {quoted}. Review the draft in the console, or add --skip-review.",
            ". Review the stimuli again, and then open it.",
        ),
    )
