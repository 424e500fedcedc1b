"""How `rename` and `delete` are told what to act on."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from evalsite.corpus.lookup import find_dataset
from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import find
from evalsite.experiments.submit import find_experiment
from evalsite.inventory.datasets import DatasetItem
from evalsite.inventory.experiments import ExperimentItem
from evalsite.inventory.item import Item
from evalsite.inventory.subjects import item_of
from evalsite.inventory.systems import find_systems
from evalsite.inventory.trained_models import ModelItem
from evalsite.jobs.submit import find_model

SORTS = {
    "dataset": "a dataset",
    "system": "a system, or all those of a sweep",
    "model": "a trained model",
    "study": "a study, a game or imported judgments",
    "experiment": "an experiment, without its models, systems and drafts",
}


def add_sorts(parser: ArgumentParser, name: str, but: str = "") -> list[ArgumentParser]:
    """Add a subcommand for each sort of thing. `name` is what the help calls the thing's name."""
    group = parser.add_subparsers(dest="sort", required=True)
    sorts = {sort: text for sort, text in SORTS.items() if sort != but}
    parsers = {sort: group.add_parser(sort, help=text, description=text) for sort, text in sorts.items()}
    for sort, each in parsers.items():
        if sort in ("system", "model"):
            each.add_argument("dataset", metavar="DATASET", help="the dataset that it belongs to")
        each.add_argument("name", metavar=name, help="its name now")
    return list(parsers.values())


def find_items(sort: str, name: str, dataset: str) -> Sequence[Item[Any]]:
    if sort == "dataset":
        return [DatasetItem(find_dataset(name))]
    if sort == "system":
        return find_systems(find_dataset(dataset), name)
    if sort == "model":
        return [ModelItem(find_model(find_dataset(dataset), name))]
    if sort == "experiment":
        return [ExperimentItem(find_experiment(name))]
    return [item_of(find(name, Reported))]
