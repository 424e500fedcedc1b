"""Updating the geometry network, one pass over the training texts at a time."""

import copy
import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from generators.errors import GeneratorError
from generators.listeners.network import Network, Trials
from generators.manifest import Manifest
from generators.observer import Observer
from generators.seeds import seed_from

WEIGHT_DECAY = 0.1


class Learner:
    """Trains a network on `targets` targets. `result` is the moving average of its weights."""

    def __init__(self, manifest: Manifest, trials: Trials, targets: int) -> None:
        self._settings, self._trials = manifest.settings, trials
        self._batches = min(math.ceil(targets / self._settings.batch_size), len(trials.groups))
        torch.manual_seed(self._settings.seed)
        self._network = Network(manifest)
        self.result = copy.deepcopy(self._network)
        self._both = torch.nn.ModuleList([self._network, self.result])
        self._optimiser = torch.optim.AdamW(self._network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)

    def rate(self, epoch: int) -> float:
        return self._settings.learning_rate * self._settings.decay ** ((epoch - 1) // 3)

    def run(self, epoch: int, stage: str, observer: Observer) -> float:
        """Gives the epoch's mean loss. The seed and the epoch's number decide all that is random."""
        random = np.random.default_rng(seed_from(self._settings.seed, "order", epoch))
        torch.manual_seed(int(random.integers(2**62)))
        self._optimiser.param_groups[0]["lr"] = self.rate(epoch)
        total, order = 0.0, random.permutation(len(self._trials.groups))
        for done, scenes in enumerate(np.array_split(order, self._batches), 1):
            batch = self._trials.batch(scenes)
            loss = functional.cross_entropy(self._network(batch), batch.meant)
            self._update(loss, (epoch - 1) * self._batches + done)
            total += loss.item() * len(batch.meant)
            observer.progress(stage, done, self._batches)
        if not math.isfinite(total):
            raise GeneratorError("Training diverged. Train a model of another name at a lower learning rate.")
        return total / len(self._trials.meant)

    def _update(self, loss: Tensor, step: int) -> None:
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        self._optimiser.step()
        # At first the average forgets quickly, or the random weights would linger in it.
        kept = min(self._settings.average, step / (step + 9))
        with torch.no_grad():
            for mean, now in zip(self.result.parameters(), self._network.parameters(), strict=True):
                mean.lerp_(now, 1 - kept)

    def state(self) -> dict[str, Tensor]:
        moments = self._optimiser.state_dict()["state"]
        return self._both.state_dict() | {
            f"adam/{number}/{name}": value for number, each in moments.items() for name, value in each.items()
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self._both.load_state_dict({name: value for name, value in state.items() if "/" not in name})
        saved = self._optimiser.state_dict()
        for key, value in state.items():
            if "/" in key:
                _, number, name = key.split("/")
                saved["state"].setdefault(int(number), {})[name] = value
        self._optimiser.load_state_dict(saved)
