"""Keeping a generated system true to one checkpoint, decoder and seed."""

from typing import Any

from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs.models import Speaker


def origin_of(speaker: Speaker, checkpoint: str | None, decoder: str, n: int, seed: int) -> dict[str, Any]:
    """The checkpoint is None while the model is still in training."""
    made = {"model": speaker.name, "trained_on": speaker.dataset.name, "checkpoint": checkpoint}
    return made | {"decoder": decoder, "n": n, "seed": seed}


def make_room(dataset: Dataset, name: str, origin: dict[str, Any], *, replace: bool) -> None:
    """A system of another origin is refused, or else removed whole: its other splits would not match."""
    system = dataset.systems.filter(name=name).first()
    if system is None or system.origin == origin:
        return
    if replace:
        system.delete()
        return
    differing = [key for key in origin if system.origin.get(key) != origin[key]]
    how = f"has another {' and '.join(differing)}" if "model" in system.origin else "was imported"
    raise InputError(f"The system {name!r} exists and {how}. Choose another name, or add --replace.")
