"""The keys that every study file has. Each task kind adds its own in `tasks/`."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from django.utils.translation import gettext_noop
from pydantic import Field, model_validator

from evalsite.crowd.design import Distinct, Dropped, InvalidKey, Name, Text
from evalsite.crowd.languages import ENGLISH
from evalsite.crowd.languages.catalogue import Language, OptionalCatalogue
from evalsite.studies.questionnaire.design import WithQuestionnaire

CONSENT = gettext_noop("""\
This is a research study about how well short descriptions pick out things in pictures.

We record your answers and how long they take, under a participant number. We do not record your name or \
your IP address, and we set no cookies. The answers may be published in that form.

The pictures and descriptions come from datasets and computer programs. A few may be crude or offensive.

Taking part is voluntary, and you can stop at any time by closing the page. By going on, you confirm that \
you are at least 18 years old and agree to take part.""")


class Design(WithQuestionnaire):
    name: Name
    task: str
    dataset: Text
    splits: Annotated[list[Text], Field(min_length=1), Distinct]
    systems: Annotated[list[Text], Field(min_length=1), Distinct]
    measure: Text | None = None
    """The main comparison, which sizes the study and decides its looks. By default it is the task's own."""
    detect: float | None = Field(default=None, gt=0, le=100)
    """The gap that matters, in points. The draw works `targets` out from it, unless it has done so before."""
    looks: int = Field(default=1, ge=1, le=10)
    targets: int = Field(default=60, ge=1, le=10**9)
    targets_per_picture: int = Field(default=1, ge=1, le=10_000)
    judgments: int = Field(default=3, ge=1, le=1000)
    quorum: int = Field(default=2, ge=1)
    repeated_share: float = Field(default=0, ge=0, le=1)
    """With one judgment: the share of targets whose stimuli get a second, which counts only for agreement."""
    rated_share: float = Field(default=1, gt=0, le=1)
    """The share of targets whose stimuli are followed by the `questions`."""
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
    language: Language = ENGLISH
    catalogue: OptionalCatalogue = None
    """The researcher's own."""
    frozen_catalogue: OptionalCatalogue = None
    """Ours, which opening adds."""

    optional = WithQuestionnaire.optional | {"measure", "detect", "looks", "repeated_share", "rated_share"}

    @property
    def derived(self) -> set[str]:
        return {"targets", *({"targets_per_picture"} - self.model_fields_set)} if self.detect else set()

    @model_validator(mode="before")
    @classmethod
    def _quorum_is_a_majority(cls, keys: Any) -> Any:
        if isinstance(keys, Mapping) and type(keys.get("judgments")) is int and keys["judgments"] > 0:
            return {"quorum": keys["judgments"] // 2 + 1, **keys}
        return keys

    @model_validator(mode="after")
    def _rules_have_checks(self) -> Self:
        for rule in ("min_checks_passed", "min_seconds"):
            if not self.checks and getattr(self, rule) not in (0, type(self).model_fields[rule].default):
                raise InvalidKey(
                    f"the rule {rule} is applied to checks, and there are none. Set checks too", field=rule
                )
        return self

    @model_validator(mode="after")
    def _quorum_can_be_met(self) -> Self:
        if self.quorum > self.judgments:
            raise InvalidKey(
                f"a quorum of {self.quorum} cannot be met with {self.judgments} judgments a stimulus. "
                f"Set quorum = {self.judgments} or less, or judgments = {self.quorum} or more",
                field="quorum",
            )
        return self

    @model_validator(mode="after")
    def _repeats_have_a_use(self) -> Self:
        if self.repeated_share and self.judgments > 1:
            raise InvalidKey(
                f"repeated_share goes with judgments = 1, since {self.judgments} judgments already give "
                "the agreement. Leave it out",
                field="repeated_share",
            )
        return self
