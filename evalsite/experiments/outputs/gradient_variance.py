"""The variance of the gradient in each epoch of reinforcement learning: Panagiaris et al.'s Figure 7."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import Field

from analysis.figures.over_seeds import over_seeds
from analysis.tables import MISSING, Table, jsonable
from analysis.writeup.document import listed, many
from evalsite.corpus.lookup import find_dataset
from evalsite.errors import InputError
from evalsite.experiments.outputs.base import Made, Needs, Output
from evalsite.jobs.models import TrainedModel
from evalsite.jobs.submit import find_model
from generators.history import read_history
from generators.observer import Observer
from generators.settings import Settings

if TYPE_CHECKING:
    from evalsite.experiments.spec import Spec

ARCHITECTURES = {"lstm": "LSTM", "lstm-att": "Attention LSTM", "transformer": "Transformer"}
OBJECTIVES = {"scst": "SCST", "multi-sample": "Multi-sample"}
LABELS = {"dataset": "Dataset", "network": "Network", "objective": "Objective", "epoch": "Epoch"}
METHOD = (
    "Gradient variance is the sample variance of an epoch's batch gradients, before clipping, summed over "
    "all parameters. It compares only runs with the same network, batch size and reward."
)


class GradientVariance(Output):
    """Has a line for each model, in a panel for each dataset and each model that they start from."""

    models: list[str] = Field(min_length=1)

    def needs(self) -> Needs:
        return Needs(models=tuple(self.models))

    def check(self, spec: "Spec") -> None:
        for key in self.models:
            if spec.models[key].settings.get("objective") not in OBJECTIVES:
                raise InputError(
                    f"The gradient's variance is recorded for the objectives "
                    f"{' and '.join(OBJECTIVES)}, and the model {key} has neither."
                )

    def make(self, spec: "Spec", observer: Observer) -> Made:
        runs = pd.DataFrame(
            row | {"dataset": dataset.name, "model": key, "start": spec.models[key].start, "seed": each.seed}
            for dataset in spec.datasets
            for key in dict.fromkeys(self.models)
            for each in spec.stored_models(key)
            for row in _epochs(find_model(find_dataset(dataset.name), each.name))
        )
        runs["network"] = _told_apart(runs, "network", "start", within=[])
        runs["objective"] = _told_apart(runs, "objective", "model", within=["dataset", "start"])
        groups = runs.astype({"variance": float}).groupby(list(LABELS), sort=False)["variance"]
        data = groups.agg(seeds="size", variance="mean", sd="std", lowest="min", highest="max").reset_index()
        title, notes = self.title or "Gradient variance by epoch", [METHOD, *_conditions(runs)]
        points = data.rename(columns={"dataset": "panel", "objective": "line", "epoch": "x"})
        points = points.rename(columns={"variance": "estimate", "lowest": "low", "highest": "high"})
        points = points.assign(x_label="Epoch", y_label="Gradient variance, " + data["network"])
        chart = over_seeds(self.name, title, points, notes, from_zero=True)
        summary = jsonable({"epochs": data.to_dict("records")})
        return Made((_table(self.name, title, data, notes),), (chart,), summary, (*notes, *_findings(data)))


def _epochs(model: TrainedModel) -> list[dict[str, Any]]:
    settings = Settings.model_validate(model.settings)
    if not (history := read_history(model.folder)):
        raise InputError(f"{model} of {model.dataset} has no history in {model.folder}. Train it again.")
    samples = many(settings.samples, "sample")
    about = {
        "network": ARCHITECTURES[settings.arch],
        "objective": f"{OBJECTIVES[settings.objective]}, {samples}",
    }
    targets = model.dataset.targets.filter(split=model.train_split).count()
    about["conditions"] = f"{targets:,} targets in batches of {settings.batch_size}, reward {settings.reward}"
    return [about | {"epoch": row["epoch"], "variance": row["gradient_variance"]} for row in history]


def _told_apart(runs: pd.DataFrame, label: str, key: str, within: list[str]) -> "pd.Series[str]":
    """Add the file's key to a label that several keys would share."""
    shared = runs.groupby([*within, label])[key].transform("nunique") > 1
    return runs[label].where(~shared, runs[label] + " (" + runs[key] + ")")


def _conditions(runs: pd.DataFrame) -> Iterator[str]:
    for (dataset, conditions), rows in runs.groupby(["dataset", "conditions"], sort=False):
        yield f"n for {listed(rows['model'].unique())} on {dataset}: {conditions}."


def _table(name: str, title: str, data: pd.DataFrame, notes: list[str]) -> Table:
    shown = data[[*LABELS, "seeds"]].astype(str).rename(columns=LABELS | {"seeds": "Seeds"})
    for column, heading in {"variance": "Mean", "sd": "SD", "lowest": "Lowest", "highest": "Highest"}.items():
        shown[heading] = list(map(_digits, data[column]))
    return Table(name, title, data, shown, len(LABELS), ["The mean and its spread are over seeds.", *notes])


def _digits(value: float) -> str:
    """Print three significant digits, since networks' variances differ by orders of magnitude."""
    return MISSING if pd.isna(value) else f"{value:#.3g}".rstrip(".") if value < 999 else f"{value:,.0f}"


def _findings(data: pd.DataFrame) -> Iterator[str]:
    for (dataset, network), rows in data.groupby(["dataset", "network"], sort=False):
        means = rows.groupby("objective", sort=False)["variance"].mean()
        values = listed(f"{_digits(mean)} ({objective})" for objective, mean in means.items())
        yield f"The {network}'s mean gradient variance on {dataset} is {values}. No gap in it was tested."
