"""Epochs, validation and saving."""

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch

from analysis.scores import MeteorError, Reward, cider
from generators.checkpoints import commit, read_tensors, write_tensors
from generators.devices import Room
from generators.errors import GeneratorError
from generators.examples import Example
from generators.features.extraction import Workplace
from generators.features.inputs import Inputs
from generators.inference import BATCH, model_for, say
from generators.locks import locked
from generators.manifest import Best, Epoch, Manifest, Tally, read_manifest
from generators.observer import Observer
from generators.seeds import seed_from
from generators.settings import Settings, reward_weights
from generators.training.learner import Learner, learning_rate
from generators.training.objectives import GREEDY, Objective, cross_entropy, reinforce
from generators.training.start import begin, check_same, fingerprint, start_at_word_frequencies
from generators.vocabulary import Vocabulary

SAVE_EVERY = 30
"""Seconds."""


def train(
    settings: Settings,
    training: Sequence[Example],
    validation: Sequence[Example],
    folder: Path,
    place: Workplace,
    start: Path | None = None,
) -> dict[str, Any]:
    """Train until `folder` holds `settings.epochs` epochs, going on from whatever it holds.

    Gives `epochs`, `best_epoch`, its `validation_cider`, and `checkpoint`, the sha256 of its weights.
    A second process on the same folder waits for the first.
    """
    training, validation = ([each for each in split if each.references] for split in (training, validation))
    if not training:
        raise GeneratorError("There are no training targets with references.")
    data, observer = fingerprint(settings, training, validation), place.observer
    with locked(folder, observer), ExitStack() as stack:
        manifest, weights = read_manifest(folder), None
        if manifest is None:
            manifest, inputs, weights = begin(settings, training, data, start, place)
        else:
            check_same(manifest, settings, data, start, place)
            manifest.settings = settings.model_copy(
                update={"epochs": max(settings.epochs, len(manifest.history))}
            )
            if len(manifest.history) >= settings.epochs:
                # A process killed as it finished may have left superseded files.
                commit(folder, manifest)
                return manifest.summary()
            inputs = Inputs(training, settings, manifest.scales, place)
            observer.log(f"Resuming in epoch {len(manifest.history) + 1}.")
        checks = Inputs(validation, settings, manifest.scales, place) if validation else None
        torch.manual_seed(settings.seed)
        model = model_for(manifest, inputs)
        if weights:
            model.load_state_dict(weights)
        elif model.starts_at_word_frequencies and not manifest.state:
            start_at_word_frequencies(model, manifest, training)
        objective = _objective(manifest, inputs, stack)
        learner = Learner(model, settings, objective, Room(settings.batch_size, observer))
        if manifest.state:
            learner.restore(read_tensors(folder, "state", manifest.state))
        size = sum(each.numel() for each in model.parameters())
        observer.log(
            f"Training {settings.arch} ({size:,} parameters, {len(manifest.words):,} words) "
            f"on {len(training):,} targets, on {place.device}."
        )
        try:
            _Run(folder, manifest, learner, len(training), checks, observer).finish(fresh_start=bool(weights))
        except MeteorError as error:
            raise GeneratorError(str(error)) from error
        return manifest.summary()


def _objective(manifest: Manifest, inputs: Inputs, stack: ExitStack) -> Objective:
    settings, vocabulary = manifest.settings, Vocabulary.of(manifest)
    if not settings.reinforces:
        return cross_entropy(inputs, vocabulary, settings)
    try:
        reward = Reward([each.references for each in inputs.examples], reward_weights(settings.reward))
    except (ValueError, MeteorError) as error:
        raise GeneratorError(str(error)) from error
    return reinforce(inputs, vocabulary, settings, stack.enter_context(reward))


class _Run:
    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        learner: Learner,
        targets: int,
        checks: Inputs | None,
        observer: Observer,
    ) -> None:
        self._folder, self._manifest, self._learner = folder, manifest, learner
        self._targets, self._checks, self._observer = targets, checks, observer
        self._room = Room(4 * BATCH if manifest.settings.arch == "lstm" else BATCH, observer)
        self._saved = time.monotonic()

    def finish(self, *, fresh_start: bool) -> None:
        manifest = self._manifest
        if fresh_start:
            # The starting model competes too, so fine-tuning never hands back a worse one.
            score = self._validate()
            self._keep_if_best(0, score)
            self._learner.sharpen()
            self._save()
            if score is not None:
                self._observer.log(f"Starting from validation CIDEr {score:.3f}.")
        for epoch in range(len(manifest.history) + 1, manifest.settings.epochs + 1):
            self._epoch(epoch)
        if manifest.best and not manifest.best.epoch:
            self._observer.log("No epoch beat the starting model on validation, so its weights are kept.")

    def _epoch(self, epoch: int) -> None:
        manifest, settings, tally = self._manifest, self._manifest.settings, self._manifest.tally
        order = np.random.default_rng(seed_from(settings.seed, "order", epoch)).permutation(self._targets)
        # Even batches, since a last one of a few targets would be a noisy update at full weight.
        batches = np.array_split(order, math.ceil(self._targets / settings.batch_size))
        began = time.monotonic() - tally.seconds
        for rows in batches[tally.batches :]:
            self._learner.update(rows.tolist(), epoch, (epoch - 1) * len(batches) + tally.batches + 1, tally)
            tally.seconds = time.monotonic() - began
            if time.monotonic() - self._saved >= SAVE_EVERY:
                self._save()
            try:
                self._observer.progress(f"Epoch {epoch} of {settings.epochs}", tally.batches, len(batches))
            except BaseException:
                self._save()
                raise
        result = Epoch(
            epoch=epoch,
            loss=tally.loss / tally.weight,
            reward=tally.reward / tally.weight if settings.reinforces else None,
            validation_cider=self._validate(),
            gradient_variance=self._learner.take_gradient_variance(tally),
            learning_rate=learning_rate(settings, epoch, epoch * len(batches)),
            seconds=time.monotonic() - began,
        )
        manifest.history.append(result)
        manifest.tally = Tally()
        kept = self._keep_if_best(epoch, result.validation_cider)
        self._save()
        self._observer.log(_line(result, settings.epochs, kept=kept))

    def _validate(self) -> float | None:
        if self._checks is None:
            return None
        model, vocabulary = self._learner.result, Vocabulary.of(self._manifest)
        [sets] = say(
            model, self._checks, vocabulary, [GREEDY], 1, 0, self._room, self._observer, "Validating"
        )
        score = float(cider(sets, [each.references for each in self._checks.examples]).mean())
        return None if math.isnan(score) else score

    def _keep_if_best(self, epoch: int, score: float | None) -> bool:
        """Where validation cannot tell, the latest is kept."""
        record = self._manifest.best.validation_cider if self._manifest.best else None
        if score is not None and record is not None and score <= record:
            return False
        digest = write_tensors(self._folder, "weights", self._learner.result.state_dict())
        self._manifest.best = Best(epoch=epoch, validation_cider=score, checkpoint=digest)
        return True

    def _save(self) -> None:
        self._manifest.state = write_tensors(self._folder, "state", self._learner.state())
        commit(self._folder, self._manifest)
        self._saved = time.monotonic()


def _line(result: Epoch, epochs: int, *, kept: bool) -> str:
    figures = {
        "loss": result.loss,
        "reward": result.reward,
        "validation CIDEr": result.validation_cider,
        "gradient variance": result.gradient_variance,
    }
    shown = ", ".join(f"{name} {value:.3f}" for name, value in figures.items() if value is not None)
    return f"Epoch {result.epoch} of {epochs}: {shown}; {result.seconds:.0f} s{'; kept' if kept else ''}."
