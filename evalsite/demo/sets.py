"""Systems that give a set of expressions for each target of the drawn scenes' testA."""

from random import Random

from evalsite.corpus.models import Dataset
from evalsite.corpus.outputs import store_outputs
from evalsite.demo.corpus import lay_out_all
from evalsite.demo.scenes.wording import varied_set

SPLIT = "testA"
VARIETIES = {f"varied-{variety}": variety for variety in (0.1, 0.2, 0.4, 0.6, 0.8, 1.0)}


def add_set_systems(dataset: Dataset) -> None:
    """For a dataset that `create_shapes` made with its defaults. The same call again changes nothing."""
    things = [(split, thing, scene) for _, split, scene, _ in lay_out_all() for thing in scene]
    for system, variety in VARIETIES.items():
        sets = {
            str(key): varied_set(thing, scene, variety, Random(f"{system}/{key}"))
            for key, (split, thing, scene) in enumerate(things, start=1)
            if split == SPLIT
        }
        store_outputs(dataset, system, sets)
