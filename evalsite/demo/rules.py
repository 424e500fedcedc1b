"""The rule-based speakers, as systems of the drawn scenes."""

from collections.abc import Sequence

from evalsite.corpus.models import Dataset
from evalsite.demo.corpus import SPLIT
from evalsite.demo.scenes.layout import Thing
from evalsite.demo.scenes.wording import true_words
from evalsite.jobs.speakers.registry import registered
from evalsite.jobs.submit_generation import generation_job
from evalsite.jobs.tasks.generate import generate
from generators.observer import Observer
from generators.rules.geometry import ORDINALS
from generators.rules.names import FITTED, NAMES

IN_GAME = ("voa", "voa-fitted")
GAME_SPLITS = ("train", "val")
FIT_SPLIT = "testB"
"""The game is played on train and val, and the study is on testA."""


def add_rule_systems(dataset: Dataset) -> None:
    """Run the rule-based speakers whose systems are missing, so a later start leaves texts alone."""
    for name in NAMES:
        for split in (SPLIT, *GAME_SPLITS) if name in IN_GAME else (SPLIT,):
            if not dataset.systems.filter(name=name, expressions__target__split=split).exists():
                fit_split = FIT_SPLIT if name in FITTED else None
                job = generation_job(registered(name), dataset.name, split, name, fit_split=fit_split)
                generate(job, Observer())()


def words_with_order(thing: Thing, scene: Sequence[Thing]) -> set[str]:
    """These speakers also count and rank things of one shape, so their listeners must be able to."""
    peers = [other for other in scene if other != thing and other.solid.shape == thing.solid.shape]
    before, after = sum(peer.x < thing.x for peer in peers), sum(peer.x > thing.x for peer in peers)
    farther, nearer = sum(peer.y < thing.y for peer in peers), sum(peer.y > thing.y for peer in peers)
    true = {
        "on left leftmost": not before,
        "on right rightmost": not after,
        "in middle": before == after,
        "at top topmost back": not farther,
        "at in bottom lowest front": not nearer,
    }
    words = {word for phrase, holds in true.items() if holds for word in phrase.split()}
    if before and after:
        words |= {ORDINALS[min(before, after) - 1], "from"}
    return true_words(thing, scene) | words
