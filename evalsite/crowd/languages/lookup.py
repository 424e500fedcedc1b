"""Finding the wording for a request or a move. It is frozen, so each process reads it once."""

from collections.abc import Callable
from functools import lru_cache

from evalsite.crowd import tokens
from evalsite.crowd.languages.wording import Wording
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import member_with, models_of


def wording_by_key(key: str) -> Wording:
    """Give the wording of the opened study or game with this key."""
    return _or_english(lambda: _by_key(key))


def wording_by_token(token: str) -> Wording:
    return _or_english(lambda: _by_key(_key_for(token)))


def _or_english(find: Callable[[], Wording]) -> Wording:
    """Fall back for somebody unknown, who must still be refused in words."""
    try:
        return find()
    except LookupError:
        return Wording({})


@lru_cache(maxsize=100)
def _by_key(key: str) -> Wording:
    for model in models_of(Subject):
        for design in model.with_reports().filter(key=key).values_list("design", flat=True):
            return Wording(design)
    raise LookupError


@lru_cache(maxsize=20_000)
def _key_for(token: str) -> str:
    if (identity := tokens.signed_in(token)) and (member := member_with(identity)):
        return member.subject.key
    raise LookupError
