"""The kinds of key that study files and game files share, and how the console names them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple

from django.utils.module_loading import import_string
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
)

from evalsite.errors import InputError


class Preset(NamedTuple):
    title: str
    summary: str


class Label(NamedTuple):
    text: str
    help: str = ""
    choices: Sequence[tuple[str, str]] = ()


Labels = dict[str, Label]


class InvalidKey(InputError, ValueError):
    """A validator's refusal that names the key at fault as its `field`, or reads differently on a page."""


def registered(registry: Mapping[str, str], key: str, name: object) -> Any:
    """Load the class that a key of a design names, from a registry of dotted paths."""
    if not isinstance(name, str) or name not in registry:
        raise InvalidKey(f"{key}: must be {' or '.join(map(repr, registry))}.", field=key)
    return import_string(registry[name])


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    return text


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(_storable)]


def refuse_repeats(names: list[str]) -> list[str]:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{name!r} is listed {count} times")
    return names


Distinct = AfterValidator(refuse_repeats)


def _fits_a_link(name: str) -> str:
    if len(name) > 100 or not name[0].isalnum() or not name.isprintable() or set(name) & set("/\\"):
        raise ValueError("use up to 100 characters, starting with a letter or digit, and no slashes")
    return name


Name = Annotated[Text, AfterValidator(_fits_a_link)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


SourceId = Annotated[
    str,
    BeforeValidator(lambda given: str(given) if type(given) is int else given),
    AfterValidator(_storable),
]
Dropped = Annotated[list[SourceId], AfterValidator(lambda ids: sorted(set(ids)))]


class StoredDesign(Strict):
    optional: ClassVar[frozenset[str]] = frozenset({"dropped", "language", "catalogue", "frozen_catalogue"})
    """Keys that are stored only where they are used, so that designs from before them keep their digests."""

    @property
    def derived(self) -> set[str]:
        """The keys that the draw works out from others, and that a file or a form therefore leaves out."""
        return set()

    @model_serializer(mode="wrap")
    def _without_unused_keys(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        unused = {key for key in self.optional if getattr(self, key) == fields[key].default}
        return {key: value for key, value in dump(self).items() if key not in unused}
