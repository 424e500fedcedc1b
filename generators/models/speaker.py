"""What training and decoding ask of a network, and the one function that turns its states into scores."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from generators.models.config import ModelConfig
from generators.models.rows import Rows

PAD, BOS, EOS, UNK = 0, 1, 2, 3

Memory = tuple[Tensor, ...]
"""An encoding. Every tensor's first dimension is the target."""
State = tuple[Tensor, ...]
"""What a network keeps of its prefixes. Only the network's own `select` knows the layout."""


class Features(NamedTuple):
    target: Tensor
    """[B, D]: region, image and location in one vector."""
    regions: Tensor
    """[B, K, R]: what attention looks at."""


class Speaker(nn.Module, ABC):
    banned: Tensor
    starts_at_word_frequencies = False
    """Whether training first sets the output's bias from the references."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.words = nn.Embedding(config.vocabulary, config.width)
        self.dropout = nn.Dropout(config.dropout)
        self.output = nn.Linear(config.width, config.vocabulary)
        banned = torch.zeros(config.vocabulary, dtype=torch.bool)
        banned[[PAD, BOS, UNK]] = True
        self.register_buffer("banned", banned, persistent=False)

    @abstractmethod
    def encode(self, features: Features) -> Memory: ...

    @abstractmethod
    def read(self, memory: Memory, tokens: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs [N, W] after the `wanted` tokens, in any order, and their flat places in `tokens`.

        Both arguments are [B, H, T]. What is wanted of a sequence is a prefix, and N is at least 1.
        """

    @abstractmethod
    def start(self, memory: Memory) -> State:
        """Each target's state before BOS."""

    @abstractmethod
    def step(
        self, memory: Memory, state: State, tokens: Tensor, rows: Rows, distinct: int
    ) -> tuple[Tensor, State]:
        """Add one token [N] to each prefix, never with dropout. `rows` says whose prefixes they are.

        `distinct` is the number of different tokens. A step reads no value from the device, since the host
        would have to wait for it.
        """

    def select(self, state: State, parents: Tensor) -> State:
        """Give the state of the prefixes at `parents`. By default every tensor has a row for each prefix."""
        return tuple(part.index_select(0, parents) for part in state)

    def logits(self, outputs: Tensor, first: Tensor, bans: bool = True) -> Tensor:
        """Float32 scores [N, V] of the next token; `first` [N] marks the rows that have no word yet.

        Losses and decoders all come through here: a policy gradient is only right if it scores the very
        distribution that was sampled.
        """
        bias = self.output.bias.masked_fill(self.banned, -math.inf) if bans else self.output.bias
        logits = functional.linear(outputs, self.output.weight, bias).float()
        if bans:
            # A softmax sends no gradient to -inf, so autograd need not copy the matrix to record this.
            logits.detach()[:, EOS].masked_fill_(first, -math.inf)
        return logits

    def log_likelihood(self, memory: Memory, sequences: Tensor, bans: bool = True) -> Tensor:
        """[B, H] for `sequences` [B, H, T]: words, then EOS unless cut, then PAD. Only PAD gives 0."""
        wanted = sequences != PAD
        if not wanted.any():
            return (self.output.bias[EOS].float() * 0).expand(sequences.shape[:2])
        outputs, places = self.read(memory, functional.pad(sequences[..., :-1], (1, 0), value=BOS), wanted)
        logits = self.logits(outputs, places % sequences.shape[2] == 0, bans)
        each = -functional.cross_entropy(logits, sequences.flatten()[places], reduction="none")
        return each.new_zeros(sequences.numel()).index_add(0, places, each).view(sequences.shape).sum(2)
