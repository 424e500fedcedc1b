"""What the kinds of output share in turning a file's systems into rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from analysis.experiments.grid import Row, Run
from analysis.writeup.document import listed
from evalsite.corpus.models import HUMAN
from evalsite.experiments.parts import DatasetKeys
from evalsite.jobs.models import TrainedModel

if TYPE_CHECKING:
    from evalsite.experiments.spec import Spec


def rows_of(spec: "Spec", key: str, label: str, against: Sequence[str], group: str = "") -> Iterator[Row]:
    """Give a system's row, or one for each value of its varied parameter."""
    system, stored = spec.systems[key], spec.stored_systems(key)
    root, is_trained = system.model, not system.speaker and system.imported != HUMAN
    while root and spec.models[root].start:
        root = spec.models[root].start
    for value, _ in system.decoders():
        runs = [Run(each.name, each.seed) for each in stored if each.value == value]
        runs.sort(key=lambda run: run.seed or 0)
        varied = "".join(f", {parameter} {value:.12g}" for parameter in system.vary)
        yield Row(key + varied, label + varied, runs, group, against, root or "", is_trained)


def unchanged_models(spec: "Spec", labels: Mapping[str, str], datasets: Sequence[DatasetKeys]) -> list[str]:
    """Warn of the runs whose fine-tuning kept epoch 0. `labels` names the systems, by their keys."""
    found = [
        f"{label}, {listed(places)}"
        for key, label in labels.items()
        if (places := [where for dataset in datasets for where in _unchanged(spec, key, dataset.name)])
    ]
    if not found:
        return []
    return [
        "Some runs are their starting model unchanged, since no epoch of fine-tuning beat it on validation: "
        f"{'; '.join(found)}."
    ]


def _unchanged(spec: "Spec", key: str, dataset: str) -> Iterator[str]:
    if not (model := spec.systems[key].model):
        return
    seeds = {spec.stem(model, each.seed or 0): each.seed or 0 for each in spec.stored_systems(key)}
    stored = TrainedModel.objects.filter(dataset__name=dataset, name__in=seeds).values_list("name", "summary")
    if kept := sorted(seeds[name] for name, summary in stored if summary and summary["best_epoch"] == 0):
        yield f"seed{'s' * (len(kept) > 1)} {listed(map(str, kept))} on {dataset}"
