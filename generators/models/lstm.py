"""Section 3.1: the target is the LSTM's first input, and words are the rest."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from generators.models.config import ModelConfig
from generators.models.rows import Rows
from generators.models.speaker import Features, Memory, Speaker, State


def lstm_update(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """The new output and cell, from gates in nn.LSTM's order."""
    admit, keep, candidate, emit = gates.chunk(4, dim=1)
    cell = keep.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
    return emit.sigmoid() * cell.tanh(), cell


def open_forget_gate(bias: Tensor) -> None:
    """So that an untrained cell does not lose half of what it knows of the target at every word."""
    nn.init.ones_(bias.detach().chunk(4)[1])


class LstmSpeaker(Speaker):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.target = nn.Linear(config.target_size, config.width)
        self.lstm = nn.LSTM(config.width, config.width)
        open_forget_gate(self.lstm.get_parameter("bias_ih_l0"))

    def train(self, mode: bool = True) -> Self:
        # Policy gradients are taken with dropout off, and cuDNN has no backward pass in evaluation mode.
        # This layer has no dropout of its own, so its mode changes nothing else.
        super().train(mode)
        self.lstm.train()
        return self

    def encode(self, features: Features) -> Memory:
        target = self.dropout(self.target(features.target))
        return self._advance(target, torch.zeros_like(target), torch.zeros_like(target))

    def read(self, memory: Memory, tokens: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        _, count, length = tokens.shape
        lengths, order = wanted.sum(2).flatten().sort(descending=True, stable=True)
        order, lengths = order[lengths > 0], lengths[lengths > 0]
        grid = order[:, None] * length + torch.arange(length, device=tokens.device)
        places = pack_padded_sequence(grid, lengths.cpu(), batch_first=True)
        words = self.dropout(self.words(tokens.flatten()[places.data]))
        start = tuple(part.index_select(0, order // count)[None].to(words.dtype) for part in memory)
        # Autocast asks the fused kernels for a half precision that many processors lack.
        with torch.autocast(tokens.device.type, enabled=False):
            outputs, _ = self.lstm(PackedSequence(words, places.batch_sizes), start)
        return self.dropout(outputs.data), places.data

    def start(self, memory: Memory) -> State:
        return memory

    def step(self, memory: Memory, state: State, tokens: Tensor, rows: Rows) -> tuple[Tensor, State]:
        output, cell = self._advance(self.words(tokens), *state)
        return output, (output, cell)

    def _advance(self, inputs: Tensor, output: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        from_input, from_output, input_bias, output_bias = self.lstm.all_weights[0]
        gates = functional.linear(inputs, from_input, input_bias)
        return lstm_update(gates + functional.linear(output, from_output, output_bias), cell)
