"""The models and systems of an experiment file, and the names under which they are stored."""

import re
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from evalsite.crowd.design import Distinct
from generators.decoders import parse_decoder

MOST_VALUES = 100
"""Of a varied parameter, and of seeds."""


def _as_key(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,29}", name):
        raise ValueError(
            "use up to 30 lower-case letters, digits, - and _, starting with a letter or a digit"
        )
    return name


Key = Annotated[str, AfterValidator(_as_key)]
Seed = Annotated[int, Field(ge=0, lt=2**63, strict=True)]
Seeds = Annotated[list[Seed], Field(min_length=1, max_length=MOST_VALUES), Distinct]


class Keys(BaseModel):
    """Is the base of every section of the file. A key that it does not know is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class DatasetKeys(Keys):
    name: str
    splits: Annotated[list[str], Field(min_length=1), Distinct]
    """The splits that systems describe, and that tables show."""
    train_split: str = "train"
    val_split: str = "val"
    published_as: str | None = None
    """What published figures call this dataset, such as RefCOCO+."""


class ModelKeys(Keys):
    """Describes a model to train on each dataset with each seed. Further keys are `train`'s settings."""

    model_config = ConfigDict(extra="allow")

    start: Key | None = Field(None, alias="from")
    """The model that it fine-tunes: each seed starts from that model's run of the same seed."""
    seeds: Seeds | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Range(Keys):
    start: float = Field(alias="from")
    to: float
    step: float = Field(gt=0)

    def values(self) -> list[float]:
        start, end, step = (Decimal(str(each)) for each in (self.start, self.to, self.step))
        if end < start:
            raise ValueError(f"the range from {self.start:g} to {self.to:g} is empty")
        if end - start >= step * MOST_VALUES:
            raise ValueError(f"the range has more than {MOST_VALUES} values. Take a larger step")
        return [float(start + step * place) for place in range(int((end - start) // step) + 1)]


def _spelt_out(given: Any) -> Any:
    return Range.model_validate(given).values() if isinstance(given, dict) else given


Values = Annotated[
    list[float], Field(min_length=1, max_length=MOST_VALUES), Distinct, BeforeValidator(_spelt_out)
]


class SystemKeys(Keys):
    """Describes what a model, or another speaker, says of every target."""

    model: Key | None = None
    speaker: str | None = None
    """A speaker that needs no training, as `generate` names it."""
    imported: str | None = None
    """A system that is in the dataset already, such as `human` or one that was imported."""
    decoder: str | None = None
    vary: dict[str, Values] = Field({}, max_length=1)
    """One of the decoder's parameters, with the values that it takes."""
    n: int = Field(1, strict=True)
    seeds: Seeds | None = None
    options: dict[str, str] = {}
    """The speaker's own parameters, such as `fit_split` or `prompt`."""

    def decoders(self) -> list[tuple[float | None, str | None]]:
        """Give each value of the varied parameter with its decoder. Without one there is a single pair."""
        if not self.vary:
            return [(None, self.decoder and str(parse_decoder(self.decoder)))]
        ((parameter, values),) = self.vary.items()
        start = f"{self.decoder}{',' if ':' in (self.decoder or '') else ':'}{parameter}"
        return [(value, str(parse_decoder(f"{start}={value:.12g}"))) for value in values]


class Stored(NamedTuple):
    """Names one trained model or one system in a dataset."""

    name: str
    seed: int | None
    """None for a system that the experiment does not make."""
    value: float | None = None
    decoder: str | None = None
