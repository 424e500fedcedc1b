"""Fitting how much SigLIP's scores count beside those of the geometry network."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from generators.errors import GeneratorError
from generators.examples import Example
from generators.listeners.layout import Scene
from generators.listeners.learning import Learner
from generators.listeners.network import Trials
from generators.manifest import Manifest
from generators.observer import Observer
from generators.seeds import seed_from

FOLDS = 5
MOST_PICTURES = 60, 200
"""For the fit, and for validation. Two weights need few, and all of a large dataset would take hours."""
RIDGE = 0.5
"""Keeps the weights finite where the training texts can all be resolved."""


def _picture_of(example: Example) -> tuple[Scene, str]:
    """Tells pictures apart even where all have one layout, as a grid of objects does."""
    return Scene.of(example), example.picture


def some_pictures(examples: Sequence[Example], most: int, seed: int) -> list[Example]:
    """Keeps the examples of at most so many pictures, drawn at random."""
    scenes = sorted({_picture_of(each) for each in examples})
    order = np.random.default_rng(seed_from(seed, "pictures")).permutation(len(scenes))
    kept = {scenes[place] for place in order[:most]}
    return [each for each in examples if _picture_of(each) in kept]


def held_out_scores(
    manifest: Manifest,
    epochs: int,
    examples: Sequence[Example],
    training: Sequence[Example],
    observer: Observer,
) -> list[Tensor]:
    """Scores each text with a network like the manifest's, trained on `training` less the text's fold."""
    scenes = sorted({_picture_of(each) for each in examples})
    if len(scenes) < 2:
        raise GeneratorError("Fitting the weight of SigLIP needs two training pictures or more.")
    order = np.random.default_rng(seed_from(manifest.settings.seed, "folds")).permutation(len(scenes))
    fold_of = {scene: int(place) % FOLDS for scene, place in zip(scenes, order, strict=True)}
    folds, scores = [fold_of[_picture_of(each)] for each in examples], {}
    for fold in sorted(set(folds)):
        held = [each for each, own in zip(examples, folds, strict=True) if own == fold]
        rest = [each for each in training if fold_of.get(_picture_of(each)) != fold]
        learner = Learner(manifest, Trials(rest, manifest), len(rest))
        for epoch in range(1, epochs + 1):
            learner.run(epoch, f"Fold {fold + 1}, epoch {epoch}", observer)
        scores[fold] = iter(learner.result.scores(Trials(held, manifest), observer))
    return [next(scores[fold]) for each, fold in zip(examples, folds, strict=True) for _ in each.references]


def fit_blend(parts: list[Tensor], meant: Sequence[int]) -> Tensor:
    """Gives the weights, none negative, under which the meant objects are likeliest."""
    padded = pad_sequence(parts, batch_first=True).double()
    absent = torch.arange(padded.shape[1]) >= torch.tensor([len(each) for each in parts])[:, None]

    def loss_and_slope(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = torch.tensor(point, requires_grad=True)
        scores = (padded @ weights).masked_fill(absent, -torch.inf)
        loss = functional.cross_entropy(scores, torch.tensor(meant), reduction="sum")
        loss = loss + RIDGE * weights.square().sum()
        return loss.item(), torch.autograd.grad(loss, weights)[0].numpy()

    count = padded.shape[2]
    return torch.tensor(
        minimize(loss_and_slope, np.ones(count), jac=True, bounds=[(0, None)] * count).x
    ).float()
