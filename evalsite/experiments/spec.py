"""An experiment file's content. It is checked here as far as that needs no database."""

from typing import Any

from pydantic import Field

from evalsite.experiments.outputs import FigureKeys, Output, TableKeys
from evalsite.experiments.parts import DatasetKeys, Key, Keys, ModelKeys, Seeds, Stored, SystemKeys


class Spec(Keys):
    name: Key
    title: str = ""
    warning: str = ""
    """What a reader of any of its tables and figures must know."""
    seeds: Seeds = [1]
    datasets: list[DatasetKeys] = Field(min_length=1)
    models: dict[Key, ModelKeys] = {}
    systems: dict[Key, SystemKeys] = {}
    tables: list[TableKeys] = []
    figures: list[FigureKeys] = []
    studies: list[dict[str, Any]] = []
    """Study and game files to draft. Their `systems` are keys of this file."""

    @property
    def outputs(self) -> list[Output]:
        return [*self.tables, *self.figures]

    @property
    def part_names(self) -> list[str]:
        """The names of its tables, figures and studies, to which a run can be limited."""
        return [*(each.name for each in self.outputs), *(each["name"] for each in self.studies)]

    def stem(self, key: str, seed: int) -> str:
        """Name a run of a model or a system. A varied system's values are named after that, as in a sweep."""
        return f"{self.name}-{key}-s{seed}"

    def seeds_of(self, model: str) -> list[int]:
        keys = self.models[model]
        return keys.seeds or (self.seeds_of(keys.start) if keys.start else self.seeds)

    def stored_models(self, key: str) -> list[Stored]:
        """Name a model's runs, which have the same names in every dataset."""
        return [Stored(self.stem(key, seed), seed) for seed in self.seeds_of(key)]

    def stored_systems(self, key: str) -> list[Stored]:
        """Name the stored systems of a key: one for each seed, and each value of a varied parameter."""
        keys = self.systems[key]
        if keys.imported:
            return [Stored(keys.imported, None)]
        seeds = keys.seeds or (self.seeds_of(keys.model) if keys.model else self.seeds)
        return [
            Stored(self.stem(key, seed) + f" {decoder}" * bool(keys.vary), seed, value, decoder)
            for seed in seeds
            for value, decoder in keys.decoders()
        ]
