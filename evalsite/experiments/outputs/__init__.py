"""The kinds of table and figure that an experiment file can ask for. Each has a module, and a line here."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

from django.utils.module_loading import import_string
from pydantic import BeforeValidator, SerializeAsAny

from evalsite.experiments.outputs.base import Output

TABLES = {
    "scores": "evalsite.experiments.outputs.scores.ScoreTable",
    "dice": "evalsite.experiments.outputs.dice.DiceTable",
}
FIGURES = {
    "gradient-variance": "evalsite.experiments.outputs.gradient_variance.GradientVariance",
    "diversity": "evalsite.experiments.outputs.diversity.Diversity",
    "attributes": "evalsite.experiments.outputs.attributes.Attributes",
    "examples": "evalsite.experiments.outputs.examples.Examples",
}


def _of_its_kind(kinds: Mapping[str, str], keys: Any) -> Output:
    kind = keys.get("kind") if isinstance(keys, dict) else None
    if not isinstance(kind, str) or kind not in kinds:
        raise ValueError(f"kind must be one of {', '.join(kinds)}")
    shape: type[Output] = import_string(kinds[kind])
    return shape.model_validate(keys)


TableKeys = Annotated[SerializeAsAny[Output], BeforeValidator(partial(_of_its_kind, TABLES))]
FigureKeys = Annotated[SerializeAsAny[Output], BeforeValidator(partial(_of_its_kind, FIGURES))]

__all__ = ["FIGURES", "TABLES", "FigureKeys", "Output", "TableKeys"]
