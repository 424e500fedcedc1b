from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class ModelConfig(BaseModel):
    """All that is needed to rebuild a network. Only the Transformer reads layers, heads and connection."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    arch: Literal["lstm", "lstm-att", "transformer"]
    vocabulary: int = Field(gt=4)
    """Words, and the four special tokens."""
    target_size: int = Field(gt=0)
    region_size: int = Field(ge=0)
    regions: int = Field(ge=0)
    width: int = Field(default=512, gt=0)
    layers: int = Field(default=3, gt=0)
    heads: int = Field(default=8, gt=0)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    connection: Literal["original", "layer-to-layer"] = "layer-to-layer"
    max_length: int = Field(default=20, gt=0)
    """The most tokens that a decoder writes, counting the end token."""

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.arch == "transformer" and self.width % self.heads:
            raise ValueError(f"a width of {self.width} cannot be split among {self.heads} heads")
        if self.arch != "lstm" and not (self.regions and self.region_size):
            raise ValueError(f"{self.arch} needs regions to attend to")
        return self
