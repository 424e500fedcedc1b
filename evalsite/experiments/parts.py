"""The models and systems of an experiment file, and the names under which they are stored."""

from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from generators.decoders import parse_decoder

Key = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,29}$")]
Seeds = Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1)]


class Keys(BaseModel):
    """Is the base of every section of the file. A key that it does not know is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class DatasetKeys(Keys):
    name: str
    splits: list[str] = Field(min_length=1)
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
        return [float(start + step * place) for place in range(int((end - start) // step) + 1)]


class SystemKeys(Keys):
    """Describes what a model, or another speaker, says of every target."""

    model: Key | None = None
    speaker: str | None = None
    """A speaker that needs no training, as `generate` names it."""
    imported: str | None = None
    """A system that is in the dataset already, such as `human` or one that was imported."""
    decoder: str | None = None
    vary: dict[str, list[float] | Range] = Field({}, max_length=1)
    """One of the decoder's parameters, with the values that it takes."""
    n: int = 1
    seeds: Seeds | None = None

    def decoders(self) -> list[tuple[float | None, str | None]]:
        """Give each value of the varied parameter with its decoder. Without one there is a single pair."""
        if not self.vary:
            return [(None, self.decoder and str(parse_decoder(self.decoder)))]
        ((parameter, given),) = self.vary.items()
        start = f"{self.decoder}{',' if ':' in (self.decoder or '') else ':'}{parameter}"
        values = given.values() if isinstance(given, Range) else given
        return [(value, str(parse_decoder(f"{start}={value:.12g}"))) for value in values]


class Stored(NamedTuple):
    """Names one trained model or one system in a dataset."""

    name: str
    seed: int | None
    """None for a system that the experiment does not make."""
    value: float | None = None
    decoder: str | None = None
