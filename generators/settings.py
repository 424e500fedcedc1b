"""Every choice that goes into training a model, and the presets that fill them in. No torch."""

import re
from collections.abc import Mapping
from types import NoneType
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from analysis.messages import Option
from generators.errors import GeneratorError
from generators.presets import preset_values

_TERM = re.compile(r"\s*(?:(\d+\.?\d*|\.\d+)\s*\*\s*)?(cider|bleu1|meteor)\s*")

MOST_TOKENS = 200

INHERITED = (
    *("arch", "features", "location", "grid"),
    *("width", "layers", "heads", "connection", "min_count", "max_length"),
)
"""What shapes the network, and so cannot change in fine-tuning."""

LISTENER_NETWORK = (
    *("epochs", "width", "dropout", "batch_size", "learning_rate"),
    *("decay", "average", "min_count", "max_length"),
)
"""What decides a listener's geometry network. A listener that starts from another inherits them all."""
LISTENER = ("arch", "features", "seed", *LISTENER_NETWORK)
"""The only settings that apply to a listener."""


class Settings(BaseModel):
    """Made by `resolve`, which gives the fields that have no default here their preset's value."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    arch: Literal["lstm", "lstm-att", "transformer", "listener"] = Field(
        "lstm", description="A speaker's network, or listener for a model that finds the described object."
    )
    features: Literal["resnet152", "resnet50", "resnet18", "geometry", "pixels", "siglip"] = Field(
        "resnet152",
        description="What the model sees; geometry needs no pictures, and pixels no download. "
        "A listener takes geometry or siglip.",
    )
    weights: str | None = Field(
        None, description="A ResNet's .safetensors or .pth file, in place of the hub's."
    )
    preset: Literal["small", "paper"] = Field("small", description="Where the other settings come from.")
    objective: Literal["cross-entropy", "scst", "multi-sample"] = Field(
        "cross-entropy", description="What to optimise; scst and multi-sample fine-tune a trained model."
    )
    epochs: int = Field(ge=1, description="Passes over the training targets; raise it to train further.")
    seed: int = Field(1, ge=0, lt=2**63, description="Decides the first weights, the order and the samples.")
    reward: str = Field("cider", description="cider, bleu1, meteor, or a sum such as cider+0.5*bleu1.")
    samples: int = Field(
        ge=1, le=100, description="Expressions drawn for each target by scst or multi-sample."
    )
    baseline: Literal["arithmetic", "geometric"] = Field(
        "arithmetic", description="How multi-sample averages the other samples' rewards."
    )
    sharpen: float = Field(
        ge=1,
        le=10,
        description="What the starting model's logits are multiplied by for scst or multi-sample.",
    )
    connection: Literal["original", "layer-to-layer"] = Field(
        "layer-to-layer", description="Which encoder layer each Transformer decoder layer attends to."
    )
    layers: int = Field(ge=1, le=48, description="The Transformer's encoder layers, and its decoder layers.")
    width: int = Field(ge=2, le=8192, description="The size of embeddings and hidden states.")
    heads: int = Field(ge=1, description="The Transformer's attention heads; they must divide the width.")
    dropout: float = Field(ge=0, lt=1, description="The dropout rate, for cross-entropy only.")
    batch_size: int = Field(ge=1, description="Targets in each update.")
    learning_rate: float = Field(gt=0, le=1, description="Adam's learning rate, before decay.")
    decay: float = Field(
        gt=0, le=1, description="What the learning rate is multiplied by every three epochs."
    )
    warmup: int = Field(ge=0, description="Updates over which the learning rate rises from nothing.")
    average: float = Field(
        ge=0, lt=1, description="The decay of a moving average of the weights; 0 for none."
    )
    clip: float = Field(ge=0, description="The largest gradient norm; 0 for no limit.")
    location: bool = Field(description="Add the target's place, and its neighbours', to a ResNet's features.")
    grid: int = Field(ge=1, le=28, description="The side of the grid of ResNet regions that attention sees.")
    min_count: int = Field(ge=1, description="How often a word must occur in training to be learnt.")
    max_length: int = Field(
        ge=2,
        le=MOST_TOKENS,
        description="The most words in an expression; in Chinese and the like, characters.",
    )

    @property
    def needs_pictures(self) -> bool:
        return self.features != "geometry"

    @property
    def uses_resnet(self) -> bool:
        return self.features.startswith("resnet")

    @property
    def reinforces(self) -> bool:
        return self.objective != "cross-entropy"

    @property
    def listens(self) -> bool:
        return self.arch == "listener"

    def applicable(self) -> dict[str, Any]:
        """Gives the settings that have an effect on this kind of model."""
        return self.model_dump(mode="json", include=set(LISTENER) if self.listens else None)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        reward_weights(self.reward)
        if self.listens and self.features not in ("geometry", "siglip"):
            raise GeneratorError(
                "A listener takes ", Option("features"), f" geometry or siglip, not {self.features}."
            )
        if self.features == "siglip" and not self.listens:
            raise GeneratorError(Option("features"), " siglip needs ", Option("arch"), " listener.")
        if self.arch == "transformer" and self.width % self.heads:
            raise GeneratorError(
                Option("heads"), f" ({self.heads}) must divide ", Option("width"), f" ({self.width})."
            )
        if self.weights is not None and not self.uses_resnet:
            raise GeneratorError(Option("weights"), f" is for a ResNet; {self.features} features have none.")
        if not self.location and not self.uses_resnet:
            raise GeneratorError(f"{self.features} features always include the location.", field="location")
        if self.objective == "multi-sample" and self.samples < 2:
            raise GeneratorError(
                "multi-sample compares samples with each other, so ", Option("samples"), " must be 2 or more."
            )
        if self.reinforces and self.dropout:
            raise GeneratorError(
                f"{self.objective} must score what it sampled, so ", Option("dropout"), " must be 0."
            )
        return self


def type_of(name: str) -> tuple[type, tuple[str, ...]]:
    """Give the type of a setting's values and any list of choices, for making its flag or its field."""
    kind: Any = Settings.model_fields[name].annotation
    if get_origin(kind) is Literal:
        return str, get_args(kind)
    return next((each for each in get_args(kind) if each is not NoneType), kind), ()


def reward_weights(text: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for term in text.lower().split("+"):
        found = _TERM.fullmatch(term)
        if not found or not float(found[1] or 1):
            advice = "give cider, bleu1, meteor, or a sum with positive weights such as cider+0.5*bleu1."
            raise GeneratorError(Option("reward"), f" {text!r}: {advice}")
        weights[found[2]] = weights.get(found[2], 0) + float(found[1] or 1)
    return weights


def resolve(given: Mapping[str, object], *, targets: int, start: Settings | None = None) -> Settings:
    """Settings for training on so many `targets`, perhaps from a trained model. None means not given."""
    chosen = {name: value for name, value in given.items() if value is not None}
    inherited = start.model_dump(include={*INHERITED, "preset", "weights"}) if start else {}
    if start and start.reinforces:
        inherited["sharpen"] = 1
    if chosen.get("arch", start and start.arch) == "listener":
        inherited = _for_listener(chosen, start)
    elif start and start.listens:
        raise GeneratorError("The starting model is a listener, and a speaker cannot start from one.")
    chosen = inherited | chosen
    leading = {
        name: str(chosen.get(name, Settings.model_fields[name].default))
        for name in ("preset", "arch", "features", "objective")
    }
    try:
        settings = Settings.model_validate(preset_values(**leading, targets=max(targets, 1)) | chosen)
    except ValidationError as error:
        raise _first_fault(error) from None
    check_start(settings, start)
    if not settings.reinforces:
        for name, idle in {"reward": "cider", "baseline": "arithmetic", "samples": 1, "sharpen": 1}.items():
            if getattr(settings, name) != idle:
                raise GeneratorError(Option(name), " needs ", Option("objective"), " scst or multi-sample.")
    return settings


def _for_listener(chosen: Mapping[str, object], start: Settings | None) -> dict[str, object]:
    """Refuses the settings that would have no effect on a listener, and gives those that it inherits."""
    for name, value in chosen.items():
        if name in Settings.model_fields and name not in LISTENER and (name, value) != ("preset", "small"):
            raise GeneratorError(Option(name), " is for speakers, and does not apply to a listener.")
    if start is None:
        return {"features": "geometry"}
    if not start.listens:
        raise GeneratorError("The starting model is a speaker, and a listener cannot start from one.")
    return start.applicable() | {"features": "siglip"}


def _check_listener_start(settings: Settings, start: Settings) -> None:
    if (start.features, settings.features) != ("geometry", "siglip"):
        raise GeneratorError(
            "A listener starts from another only to add ", Option("features"), " siglip to one of geometry."
        )
    for name in LISTENER_NETWORK:
        if getattr(settings, name) != getattr(start, name):
            raise GeneratorError(Option(name), " does not apply, since the starting listener stays as it is.")


def check_start(settings: Settings, start: Settings | None) -> None:
    if start is None:
        if settings.reinforces:
            raise GeneratorError(
                f"{settings.objective} fine-tunes a model: train one with cross-entropy, and start from it."
            )
        return
    if settings.listens and start.listens:
        _check_listener_start(settings, start)
        return
    for name in INHERITED:
        if (ours := getattr(settings, name)) != (theirs := getattr(start, name)):
            change = f" {theirs}, and fine-tuning cannot change that to {ours}."
            raise GeneratorError("The starting model has ", Option(name), change)


def _first_fault(error: ValidationError) -> GeneratorError:
    fault = error.errors()[0]
    if not fault["loc"]:
        ours: GeneratorError = fault["ctx"]["error"]
        return ours
    name = Option(str(fault["loc"][0]))
    if fault["type"] == "extra_forbidden":
        return GeneratorError("There is no setting ", name, ".")
    return GeneratorError(name, f" {fault['input']}: {fault['msg'].replace('Input', 'it', 1)}.")
