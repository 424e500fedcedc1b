"""The keys that every study file has. Each task kind adds its own in `tasks/`."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    StringConstraints,
    field_validator,
    model_serializer,
    model_validator,
)


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    return text


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(_storable)]

CONSENT = """\
This is a research study about how well short descriptions pick out things in pictures.

We record your answers and how long they take, under a participant number. We do not record your name or \
your IP address, and we set no cookies. The answers may be published in that form.

The pictures and descriptions come from datasets and computer programs. A few may be crude or offensive.

Taking part is voluntary, and you can stop at any time by closing the page. By going on, you confirm that \
you are at least 18 years old and agree to take part."""


def refuse_repeats(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{name!r} is listed {count} times")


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


class Droppable(Strict):
    @model_serializer(mode="wrap")
    def _silent_on_no_drops(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A file without `dropped` keeps the digest that it had before there was such a key."""
        return {key: value for key, value in dump(self).items() if key != "dropped" or value}


class Design(Droppable):
    name: Name
    task: str
    dataset: Text
    splits: list[Text] = Field(min_length=1)
    systems: list[Text] = Field(min_length=1)
    targets: int = Field(default=60, ge=1, le=10**9)
    targets_per_picture: int = Field(default=1, ge=1, le=10_000)
    judgments: int = Field(default=3, ge=1, le=1000)
    quorum: int = Field(default=2, ge=1)
    batch: int = Field(default=20, ge=1, le=1000)
    assignments_per_worker: int = Field(default=1, ge=1, le=10_000)
    lease_minutes: float = Field(default=30, gt=0, le=60 * 24 * 365)
    practice: int = Field(default=0, ge=0, le=100)
    checks: int = Field(default=0, ge=0, le=100)
    min_checks_passed: float = Field(default=0.4, ge=0, le=1)
    min_seconds: float = Field(default=0, ge=0, le=3600)
    exclude_straight_lining: bool = True
    seed: int = 1
    dropped: Dropped = []
    title: Text
    consent: Text = CONSENT
    instructions: Text

    @field_validator("splits", "systems")
    @classmethod
    def _listed_once(cls, names: list[str]) -> list[str]:
        refuse_repeats(names)
        return names

    @model_validator(mode="after")
    def _rules_have_checks(self) -> Self:
        for rule in ("min_checks_passed", "min_seconds"):
            if not self.checks and getattr(self, rule) not in (0, type(self).model_fields[rule].default):
                raise ValueError(f"the rule {rule} is applied to checks, and there are none. Set checks too")
        return self

    @model_validator(mode="after")
    def _quorum_can_be_met(self) -> Self:
        if self.quorum > self.judgments:
            raise ValueError(
                f"a quorum of {self.quorum} cannot be met with {self.judgments} judgments a stimulus. "
                f"Set quorum = {self.judgments} or less, or judgments = {self.quorum} or more"
            )
        return self
