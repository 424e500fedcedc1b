"""Finding datasets, splits and what systems said, with errors that list what exists."""

from collections import defaultdict
from collections.abc import Iterable

from django.conf import settings
from django.db.models import QuerySet

from analysis.messages import Remedy
from evalsite.corpus.models import HUMAN, Dataset, Expression, Reference, Target
from evalsite.errors import InputError


def require(kind: str, name: str, known: Iterable[str], where: str = "") -> None:
    names = sorted(known)
    if name not in names:
        others = (
            f"Choose from: {', '.join(names)}."
            if names
            else f"There are none in {settings.HOME} (REFSTUDY_HOME)."
        )
        raise InputError(f"There is no {kind} {name!r}{where}. {others}")


def find_dataset(name: str) -> Dataset:
    datasets = {each.name: each for each in Dataset.objects.all()}
    require("dataset", name, datasets)
    return datasets[name]


def require_targets(dataset: Dataset) -> None:
    if not dataset.targets.exists():
        raise InputError(
            f"{dataset} has objects but no expressions yet, and so no targets or splits. ",
            Remedy(
                "Collect some with a game (`refstudy game create FILE`), then make them a dataset with "
                "`refstudy game dataset`.",
                "Collect some with a game, then make them a dataset on its Overview.",
            ),
        )


def require_split(dataset: Dataset, split: str) -> None:
    if dataset.targets.filter(split=split).exists():
        return
    require_targets(dataset)
    require("split", split, dataset.targets.values_list("split", flat=True).distinct(), f" in {dataset}")


def texts_by_target(dataset: Dataset, system: str, split: str | None = None) -> dict[int, list[str]]:
    """A system's expressions in their stored order, by target primary key. `human` gives the references."""
    require("system", system, [HUMAN, *dataset.systems.values_list("name", flat=True)], f" in {dataset}")
    within = {"target__dataset": dataset} | ({} if split is None else {"target__split": split})
    rows = (
        Reference.objects.order_by("id")
        if system == HUMAN
        else Expression.objects.filter(system__name=system).order_by("target_id", "position")
    )
    texts = defaultdict(list)
    for target, text in rows.filter(**within).values_list("target_id", "text"):
        texts[target].append(text)
    return dict(texts)


def split_order(split: str) -> tuple[bool, bool, str]:
    """A sort key that gives train, val, then the test splits."""
    return split != "train", split != "val", split


def splits_among(targets: QuerySet[Target]) -> list[str]:
    return sorted(targets.values_list("split", flat=True).distinct(), key=split_order)
