"""The keys of a game file."""

import math
from typing import Annotated, Any, Literal, Self

from django.utils.translation import gettext_noop
from pydantic import Field, field_validator, model_validator

from evalsite.crowd.design import Distinct, Dropped, InvalidKey, Name, StoredDesign, Text
from evalsite.crowd.languages import ENGLISH
from evalsite.crowd.languages.catalogue import Language, OptionalCatalogue
from evalsite.game.words import PRESETS, words_of

CONSENT = gettext_noop("""\
This game is a research study about how people describe things in pictures.

We record what you type, where you click and how long you take, under a player number. We do not record \
your name or your IP address, and we set no cookies. Other players will read your descriptions, and they \
may be published, so put nothing personal in them.

The descriptions that you read come from other players, datasets and computer programs. A few may be \
crude or offensive; you can report those.

Taking part is voluntary, and you can stop at any time by closing the page. By going on, you confirm that \
you are at least 18 years old and agree to take part.""")

INSTRUCTIONS = gettext_noop("""\
One player sees an object outlined in a picture, and describes it. The other sees the plain picture, and \
clicks on what was described. The faster you find it together, the more points you both earn.""")


class GameDesign(StoredDesign):
    name: Name
    task: Literal["game"] = "game"
    dataset: Text
    splits: Annotated[list[Text], Distinct] = []
    objects: Literal["targets", "all"] = "targets"
    smallest: float = Field(default=0.01, ge=0, le=1)
    targets: int | None = Field(default=None, ge=1)
    expressions: int = Field(default=3, ge=0, le=1000)
    give_up: int = Field(default=5, ge=1, le=1000)
    systems: Annotated[list[Text], Distinct] = []
    judgments: int = Field(default=3, ge=1, le=1000)
    rounds: int = Field(default=5, ge=1, le=1000)
    practice: int = Field(default=0, ge=0, le=20)
    checks: int = Field(default=0, ge=0, le=100)
    min_checks_passed: float = Field(default=0.4, ge=0, le=1)
    live: bool = True
    banned: list[Text] = []
    max_length: int = Field(default=120, ge=10, le=500)
    round_seconds: float = Field(default=60, ge=1, le=3600)
    idle_seconds: float = Field(default=25, ge=1, le=3600)
    away_seconds: float = Field(default=10, ge=1, le=3600)
    lobby_seconds: float = Field(default=2, ge=0, le=600)
    seed: int = 1
    dropped: Dropped = []
    title: Text = "ReferIt"
    consent: Text = CONSENT
    instructions: Text = INSTRUCTIONS
    language: Language = ENGLISH
    catalogue: OptionalCatalogue = None
    """The researcher's own."""
    frozen_catalogue: OptionalCatalogue = None
    """Ours, which opening adds."""

    @field_validator("banned", mode="before")
    @classmethod
    def _one_preset(cls, banned: Any) -> Any:
        if isinstance(banned, str) and banned.casefold() not in PRESETS:
            raise ValueError(f"give a list of words, or the preset {' or '.join(map(repr, PRESETS))}")
        return [banned] if isinstance(banned, str) else banned

    @field_validator("banned")
    @classmethod
    def _presets_spelt_out(cls, banned: list[str]) -> list[str]:
        entries = [word for entry in banned for word in PRESETS.get(entry.casefold(), [entry])]
        for entry in entries:
            if not words_of(entry):
                raise ValueError(f"{entry!r} has no letter or digit")
        return list(dict.fromkeys(entries))

    @model_validator(mode="after")
    def _checks_fit(self) -> Self:
        if self.checks >= self.rounds:
            raise InvalidKey(
                f"checks are among a player's rounds, so rounds must be more than {self.checks}",
                field="checks",
            )
        if not self.checks and self.min_checks_passed != GameDesign.model_fields["min_checks_passed"].default:
            raise InvalidKey(
                "min_checks_passed is applied to checks, and there are none. Set checks too",
                field="min_checks_passed",
            )
        return self

    @model_validator(mode="after")
    def _has_a_purpose(self) -> Self:
        if not self.expressions and not self.systems:
            raise InvalidKey(
                "with expressions = 0 and no systems, there is nothing to play", field="expressions"
            )
        return self

    @property
    def check_misses(self) -> int:
        """How many may be missed. References can be unclear, so one may unless all must be passed."""
        needed = math.ceil(round(self.min_checks_passed * self.checks, 9))
        return max(self.checks - needed, int(self.min_checks_passed < 1))

    @property
    def working_rounds(self) -> int:
        """How many of the rounds that earn a code do the game's work, as checks do not."""
        return self.rounds - self.checks

    @property
    def clicks_a_target(self) -> int:
        """How many listeners hear a system's expression for each target."""
        return len(self.systems) * self.judgments

    @property
    def rounds_a_target(self) -> int:
        """How many times a player speaks or listens for each target, if no expression fails."""
        return self.clicks_a_target + 2 * self.expressions

    @property
    def most_tries(self) -> int:
        """Bad luck with partners or recordings must not keep anyone from finishing."""
        return 3 * self.rounds
