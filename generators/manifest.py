"""model.json: all that a model's folder holds but tensors, and the digests of those. No torch."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from generators.errors import GeneratorError
from generators.settings import Settings

FORMAT = 1
NAME = "model.json"

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Epoch(BaseModel):
    epoch: int
    loss: float
    """Nats a token for cross-entropy; otherwise the mean of minus advantage times log-probability."""
    reward: float | None = None
    validation_cider: float | None = None
    validation_accuracy: float | None = None
    """A listener's, without SigLIP. Its loss is in nats a text."""
    gradient_variance: float | None = None
    """The variance of the epoch's batch gradients, before clipping, summed over the parameters."""
    learning_rate: float
    seconds: float


class Tally(BaseModel):
    """Sums over the finished batches of the epoch under way."""

    batches: int = 0
    loss: float = 0
    weight: float = 0
    reward: float = 0
    squares: float = 0
    seconds: float = 0


class Scales(BaseModel):
    """What turns a target into numbers in the same way on any dataset."""

    categories: list[str]
    mean: list[float]
    deviation: list[float]
    resnet: Digest | None = None


class Best(BaseModel):
    epoch: int
    """0 is the model that fine-tuning started from."""
    validation_cider: float | None
    checkpoint: Digest


class Start(BaseModel):
    name: str
    checkpoint: Digest


class Blend(BaseModel):
    """Records how a listener adds SigLIP's scores to those of its geometry network."""

    model: str
    revision: str
    precision: str
    weights: list[float]
    """Of the geometry scores and of SigLIP's, as in the checkpoint."""
    accuracy_without: float | None
    """On validation, of the geometry network alone."""


class Listening(BaseModel):
    """Holds what only a listener has."""

    targets: int
    """How many its geometry network was trained on."""
    validation_accuracy: float | None = None
    siglip: Blend | None = None


class Manifest(BaseModel):
    format: int = FORMAT
    settings: Settings
    data: Digest
    start: Start | None = None
    history: list[Epoch] = []
    best: Best | None = None
    tally: Tally = Field(default_factory=Tally)
    state: Digest | None = None
    scales: Scales
    words: list[str]
    by_character: bool = False
    """Whether scripts without spaces were learnt by character. Otherwise each run is one word."""
    listening: Listening | None = None

    def summary(self) -> dict[str, Any]:
        best = self.best
        figures = {"validation_cider": best and best.validation_cider}
        return {
            "epochs": len(self.history),
            "best_epoch": best and best.epoch,
            **(self.listening.model_dump(exclude={"targets"}) if self.listening else figures),
            "checkpoint": best and self._identity(best),
        }

    def _identity(self, best: Best) -> str:
        """A listener's digest covers its words too, since erasing one changes its choices."""
        if not self.listening:
            return best.checkpoint
        return hashlib.sha256(json.dumps([best.checkpoint, self.words]).encode()).hexdigest()


def read_manifest(folder: Path) -> Manifest | None:
    """None if training has saved nothing there."""
    path = folder / NAME
    try:
        content = json.loads(path.read_bytes())
        found = content["format"]
        if found == FORMAT:
            return Manifest.model_validate(content)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise GeneratorError(f"{path}: it is damaged, or not a model's description.") from None
    raise GeneratorError(
        f"{path}: it has format {found}, and this version of Refstudy reads format {FORMAT}."
    )
