"""What training minimises. A batch's loss is the sum of its parts' losses over the number of targets, so a
batch that does not fit in memory can be taken in parts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from analysis.scores import Reward, advantages
from generators.decoders import parse_decoder
from generators.decoding import decode
from generators.features.inputs import Inputs
from generators.models.speaker import PAD, Speaker
from generators.seeds import seed_from
from generators.settings import Settings
from generators.vocabulary import Vocabulary

GREEDY, SAMPLE = parse_decoder("greedy"), parse_decoder("sample:temperature=1")


class Part(NamedTuple):
    """Sums over some targets."""

    loss: Tensor
    weight: float
    """What divides the loss in the history: tokens for cross-entropy, otherwise targets."""
    reward: float = 0


Objective = Callable[[Speaker, Sequence[int], int], Part]
"""From the model, rows of the training inputs, and the epoch."""


def cross_entropy(inputs: Inputs, vocabulary: Vocabulary, settings: Settings) -> Objective:
    """Equation 16, over all of each target's references."""

    def part(model: Speaker, rows: Sequence[int], epoch: int) -> Part:
        sets = [
            [vocabulary.numbers(text, settings.max_length) for text in inputs.examples[row].references]
            for row in rows
        ]
        longest = max(len(numbers) for each in sets for numbers in each)
        padded = np.full((len(sets), max(map(len, sets)), longest), PAD)
        for row, each in enumerate(sets):
            for column, numbers in enumerate(each):
                padded[row, column, : len(numbers)] = numbers
        features = inputs.batch(rows)
        sequences = torch.from_numpy(padded).to(features.target.device)
        likelihood = model.log_likelihood(model.encode(features), sequences, bans=False)
        return Part(-likelihood.sum(), int((padded != PAD).sum()))

    return part


def reinforce(inputs: Inputs, vocabulary: Vocabulary, settings: Settings, reward: Reward) -> Objective:
    """Equations 23 and 24. The settings allow no dropout, so the loss scores the distribution sampled."""
    self_critical = settings.objective == "scst"

    def part(model: Speaker, rows: Sequence[int], epoch: int) -> Part:
        examples = [inputs.examples[row] for row in rows]
        seeds = [seed_from(settings.seed, epoch, example.id) for example in examples]
        memory = model.encode(inputs.batch(rows))
        [samples] = decode(model, memory, [SAMPLE], settings.samples, seeds)
        texts = vocabulary.texts(samples)
        if self_critical:
            greedy = vocabulary.texts(decode(model, memory, [GREEDY], 1, seeds)[0])
            texts = [drawn + best for drawn, best in zip(texts, greedy, strict=True)]
        rewards = reward(texts, [example.references for example in examples])
        if self_critical:
            rewards, gains = rewards[:, :-1], rewards[:, :-1] - rewards[:, -1:]
        else:
            gains = geometric_advantages(rewards) if settings.baseline == "geometric" else advantages(rewards)
        weights = torch.from_numpy(gains.astype(np.float32)).to(samples.device)
        # A sample without an advantage adds no gradient, and as padding it costs less.
        likelihood = model.log_likelihood(memory, samples.masked_fill(weights[..., None] == 0, PAD))
        return Part(-(weights * likelihood).mean(1).sum(), len(rows), float(rewards.mean(1).sum()))

    return part


def geometric_advantages(rewards: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each reward minus the geometric mean of the others in its row."""
    size = rewards.shape[1]
    others = np.where(np.eye(size, dtype=bool), 1, rewards[:, None, :] ** (1 / (size - 1)))
    return np.asarray(rewards - others.prod(2))
