"""The ready experiment files. Each is a template in `templates/`, filled in from what the datasets have."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from django.template import Context, Engine

from evalsite.errors import InputError
from evalsite.experiments.recipes.datasets import assumptions, facts_of, unnamed_twins


class Recipe(NamedTuple):
    title: str
    trains: bool
    """Whether it needs the splits train and val."""


RECIPES = {
    "panagiaris": Recipe("Panagiaris et al.: neural speakers, their objectives and their decoders", True),
    "kazemzadeh": Recipe("Kazemzadeh: rule-based speakers, Dice, attributes and the game", False),
}
SIZES = {
    "tiny": "A rehearsal, which takes minutes on a few hundred targets.",
    "small": "For all of RefCOCO and RefCOCO+ on two cores, with no need of pictures.",
    "paper": "The published settings, which need the pictures.",
}


def recipe_text(paper: str, dataset_names: Sequence[str], size: str) -> str:
    """Give the experiment file that repeats a paper at this size, on exactly these datasets."""
    for kind, name, known in (("paper", paper, RECIPES), ("size", size, SIZES)):
        if name not in known:
            raise InputError(f"There is no {kind} {name!r}. Choose from: {', '.join(known)}.", field=kind)
    if not dataset_names:
        raise InputError("Name at least one dataset.", field="dataset")
    datasets = [facts_of(name, pictures_expected=size != "small") for name in dict.fromkeys(dataset_names)]
    for each in datasets:
        if RECIPES[paper].trains and (lacking := [s for s in ("train", "val") if s not in each.all_splits]):
            raise InputError(
                f"{each.name} has no split {' or '.join(lacking)}, and {paper} trains on train and validates "
                f"on val. Its splits: {', '.join(each.all_splits)}.",
                field="dataset",
            )
    values = {
        "paper_name": paper,
        paper: True,
        "size": size,
        size: True,
        "summary": SIZES[size],
        "datasets": datasets,
        "assumptions": assumptions(dataset_names),
    }
    values |= {"twins": unnamed_twins(datasets), "meteor": size != "tiny" and _has_meteor()}
    values["fitted"] = all("train" in each.all_splits for each in datasets)
    values["pictured"] = all(each.pictured for each in datasets)
    return _filled(f"{paper}.toml", values)


def _has_meteor() -> bool:
    # The package of scores loads pandas, which a page that only lists the recipes does without.
    from analysis.scores.meteor_program import meteor_problem

    return meteor_problem() is None


def _filled(template: str, values: dict[str, Any]) -> str:
    folder = str(Path(__file__).with_name("templates"))
    engine = Engine([folder], autoescape=False, builtins=["evalsite.experiments.recipes.filters"])
    text = engine.get_template(template).render(Context(values, autoescape=False, use_l10n=False))
    return re.sub(r"\n{3,}", "\n\n", text).rstrip() + "\n"
