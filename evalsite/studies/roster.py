"""A study's workers as they stood at one moment, so that they can be measured later as of then."""

from typing import NamedTuple

from evalsite.crowd.exclusions import exclusions_of
from evalsite.studies.models import Study


class Member(NamedTuple):
    pk: int
    number: int
    excluded: bool
    unconfirmed: bool
    withdrew: bool
    erased: bool


class Roster(NamedTuple):
    workers: list[Member]
    """In the order of their numbers."""
    exclusions: dict[str, str]
    """The reason for each exclusion in force, by pseudonym."""
    last_answer: int | None = None
    """The primary key of the last answer that had come, if later ones are to be left out."""


def roster_of(study: Study, last_answer: int | None = None) -> Roster:
    workers = study.workers.order_by("number").values_list(*Member._fields)
    return Roster(list(map(Member._make, workers)), exclusions_of(study), last_answer)
