"""The rule-based speakers, as systems of the drawn scenes."""

from evalsite.corpus.models import Dataset
from evalsite.demo.sets import SPLIT
from evalsite.jobs.rules import generate_by_rule
from generators.rules.names import FITTED, NAMES

RULE_SYSTEMS = NAMES
IN_GAME = ("voa", "voa-fitted")
GAME_SPLITS = ("train", "val")
FIT_SPLIT = "testB"
"""The game is played on train and val, and the study is on testA."""


def add_rule_systems(dataset: Dataset) -> None:
    """Only what is missing, so a later start leaves the text alone."""
    for name in RULE_SYSTEMS:
        for split in (SPLIT, *GAME_SPLITS) if name in IN_GAME else (SPLIT,):
            if not dataset.systems.filter(name=name, expressions__target__split=split).exists():
                fit_split = FIT_SPLIT if name in FITTED else None
                generate_by_rule(dataset.name, name, split, name, fit_split=fit_split)
