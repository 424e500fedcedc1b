"""Finding a study, a game or an import by name, and the kind that runs a study or a game."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar, cast, overload

from django.apps import apps
from django.db.models import Model
from django.utils.module_loading import import_string

from analysis.messages import Remedy
from evalsite.corpus.lookup import require
from evalsite.crowd.kind import Kind, S
from evalsite.crowd.models import Member, Reported, Subject
from evalsite.errors import InputError
from evalsite.storage.database import writing

KINDS = {"study": "evalsite.studies.kind.STUDY", "game": "evalsite.game.kind.GAME"}

AnyKind = Kind[Any, Any, Any]
Found = TypeVar("Found", bound=Reported)


def kinds() -> list[AnyKind]:
    return list(map(import_string, KINDS.values()))


def kind_of(subject: Subject) -> AnyKind:
    return cast(AnyKind, import_string(KINDS[subject.noun]))


def kind_for(keys: Mapping[str, Any]) -> AnyKind:
    """Give the kind that reads a study file or a game file with these keys."""
    return next(kind for kind in kinds() if kind.reads(keys))


def models_of(base: type[Model]) -> list[Any]:
    return [model for model in apps.get_models() if issubclass(model, base)]


@overload
def find(name: str) -> Subject: ...
@overload
def find(name: str, among: type[Found]) -> Found: ...
def find(name: str, among: type[Reported] = Subject) -> Reported:
    """Find a study or a game. `among` narrows that to one model, or widens it to all that is `Reported`."""
    for model in models_of(among):
        if name in _names(model):
            return cast(Reported, model.objects.get(name=name))
    if any(name in _names(model) for model in {*models_of(Reported)} - {*models_of(Subject)}):
        raise InputError(
            f"{name!r} holds imported judgments", Remedy(", which `report` and `export` read"), "."
        )
    known = {model.noun: _names(model) for model in models_of(among)}
    while len(known) > 1 and not list(known.values())[-1]:
        known.popitem()
    nouns = " or ".join(", ".join(known).rsplit(", ", 1))
    require(nouns, name, [each for names in known.values() for each in names])
    return find(name, among)  # It has been made meanwhile.


def _names(model: type[Reported]) -> list[str]:
    return list(model.objects.values_list("name", flat=True))


def require_name_free(name: str, own: type[Reported]) -> None:
    """Refuse a name that another kind has, since commands such as `report` take any of them by name."""
    for model in models_of(Reported):
        if model is not own and model.objects.filter(name=name).exists():
            taken = f"There is already a {model.described_as} named {name!r}."
            raise InputError(f"{taken} Use another name.", field="name")


def member_with(key: str) -> Member | None:
    """Find the worker or the player whose token signs this key."""
    return next(filter(None, (model.objects.filter(key=key).first() for model in models_of(Member))), None)


def locked(subject: S) -> S:
    """Read a study or a game afresh, with the row lock that every change to its members and work holds."""
    return type(subject).objects.select_for_update().get(pk=subject.pk)


@contextmanager
def changing(subject: S) -> Iterator[S]:
    """Give the study or game locked, in a transaction."""
    with writing():
        yield locked(subject)
