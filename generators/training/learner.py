"""A model with all that its updates depend on."""

import copy
import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from analysis.messages import Option
from generators.devices import Room, mixed_precision
from generators.errors import GeneratorError
from generators.manifest import Tally
from generators.models.speaker import Speaker
from generators.seeds import seed_from
from generators.settings import Settings
from generators.training.objectives import Objective, Part

DECAY_EVERY = 3


def learning_rate(settings: Settings, epoch: int, update: int) -> float:
    """Both count from 1. The number of epochs plays no part, so raising it later changes nothing before."""
    warmth = min(1, update / max(settings.warmup, 1))
    return settings.learning_rate * warmth * settings.decay ** ((epoch - 1) // DECAY_EVERY)


class Learner:
    def __init__(self, model: Speaker, settings: Settings, objective: Objective, room: Room) -> None:
        self._model, self._settings, self._objective, self._room = model, settings, objective, room
        self.result = copy.deepcopy(model) if settings.average else model
        """What is validated and kept: the moving average of the weights, if there is one."""
        self._parameters = list(model.parameters())
        self._device = self._parameters[0].device
        self._optimizer = torch.optim.Adam(self._parameters, fused=self._device.type != "mps")
        self._gradient_sums = [torch.zeros_like(each) for each in self._parameters]

    def update(self, rows: Sequence[int], epoch: int, update: int, tally: Tally) -> None:
        settings = self._settings
        parts = self._room.fit(lambda size: self._backward(rows, epoch, update, size))
        gradients = [each.grad for each in self._parameters if each.grad is not None]
        norm = torch.nn.utils.get_total_norm(gradients, foreach=self._device.type != "mps")
        if not math.isfinite(length := float(norm)):
            raise GeneratorError(
                f"Training diverged in epoch {epoch}. Begin another model with a lower ",
                Option("learning_rate"),
                ".",
            )
        with torch.no_grad():
            for total, each in zip(self._gradient_sums, self._parameters, strict=True):
                if each.grad is not None:
                    total += each.grad
            if settings.clip and length > settings.clip:
                torch.nn.utils.clip_grads_with_norm_(self._parameters, settings.clip, norm)
            self._optimizer.param_groups[0]["lr"] = learning_rate(settings, epoch, update)
            self._optimizer.step()
            if settings.average:
                # A short memory at first, or the random weights would linger in the average.
                share = 1 - min(settings.average, update / (update + 9))
                for mean, each in zip(self.result.parameters(), self._parameters, strict=True):
                    mean.lerp_(each, share)
        tally.batches += 1
        tally.squares += length**2
        tally.loss += sum(float(part.loss) for part in parts)
        tally.weight += sum(part.weight for part in parts)
        tally.reward += sum(part.reward for part in parts)

    def _backward(self, rows: Sequence[int], epoch: int, update: int, size: int) -> list[Part]:
        # Dropout then depends on the update alone, and resuming needs no generator's state.
        seed = seed_from(self._settings.seed, "dropout", update)
        (torch.default_generator.manual_seed if self._device.type == "cpu" else torch.manual_seed)(seed)
        self._model.train()
        self._optimizer.zero_grad()
        parts = []
        for start in range(0, len(rows), size):
            with mixed_precision(self._device):
                part = self._objective(self._model, rows[start : start + size], epoch)
            torch.autograd.backward(part.loss / len(rows))
            parts.append(part._replace(loss=part.loss.detach()))
        return parts

    def sharpen(self) -> None:
        """Leaves greedy decoding as it was, and brings samples nearer to it.

        Samples from a cross-entropy model are so poor that a first epoch of them teaches it to say little.
        """
        with torch.no_grad():
            for model in {self._model, self.result}:
                for each in model.output.parameters():
                    each.mul_(self._settings.sharpen)

    def take_gradient_variance(self, tally: Tally) -> float | None:
        """The epoch's, summed over the parameters. The next epoch's sums start from nothing."""
        squared_sum = sum(float(each.square().sum()) for each in self._gradient_sums)
        for each in self._gradient_sums:
            each.zero_()
        count = tally.batches
        return max(tally.squares - squared_sum / count, 0) / (count - 1) if count > 1 else None

    def state(self) -> dict[str, Tensor]:
        tensors = self._own_tensors()
        for index, moments in self._optimizer.state_dict()["state"].items():
            tensors |= {f"adam/{index}/{name}": value for name, value in moments.items()}
        return tensors

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        for name, own in self._own_tensors().items():
            own.copy_(tensors[name])
        moments: dict[int, dict[str, Tensor]] = {}
        for key, value in tensors.items():
            if key.startswith("adam/"):
                _, index, name = key.split("/")
                moments.setdefault(int(index), {})[name] = value.clone()
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})

    def _own_tensors(self) -> dict[str, Tensor]:
        tensors = dict(self._model.state_dict(prefix="model/"))
        if self._settings.average:
            tensors |= self.result.state_dict(prefix="average/")
        return tensors | {f"gradient/{index}": each for index, each in enumerate(self._gradient_sums)}
