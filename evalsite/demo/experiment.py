"""The demo's experiment, which needs no PyTorch and takes a few seconds."""

from contextlib import suppress

from evalsite.errors import InputError
from evalsite.experiments.models import Experiment
from evalsite.experiments.submit import start

NAME = "demo"
FILE = f"""\
name = "{NAME}"
title = "Speakers of the drawn scenes"
warning = "The scenes are drawn, and a program wrote their references. These numbers are not results."
seeds = [1, 2, 3]

[[datasets]]
name = "shapes"
splits = ["testA", "testB"]

[systems]
precise = {{ imported = "precise" }}
careless = {{ imported = "careless" }}
voa = {{ speaker = "voa" }}    # It chooses by chance, so each seed gives other expressions.

[[tables]]
name = "scores"
kind = "scores"
scores = ["cider", "bleu1", "length"]
rows = [
    {{ system = "careless" }},
    {{ system = "voa", against = ["careless"] }},
    {{ system = "precise", against = ["careless", "voa"] }},
]

[[figures]]
name = "examples"
kind = "examples"
systems = ["precise", "careless", "voa"]
gap = "cider"
"""


def queue_experiment() -> None:
    """Queue it unless it is there. A visitor's changes to what it uses must not stop the demo."""
    if not Experiment.objects.filter(name=NAME).exists():
        with suppress(InputError):
            start(FILE)
