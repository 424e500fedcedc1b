"""Section 3.1: the target is the LSTM's first input, and words are the rest."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence

from generators.models.config import ModelConfig
from generators.models.rows import Rows, true_places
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

    def encode(self, features: Features) -> Memory:
        gates = self._input_gates(self.dropout(self.target(features.target)))
        return lstm_update(gates, gates.new_zeros(len(gates), self.config.width))

    def read(self, memory: Memory, tokens: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        _, count, length = tokens.shape
        lengths, order = wanted.sum(2).flatten().sort(descending=True, stable=True)
        order, lengths = order[lengths > 0], lengths[lengths > 0]
        grid = order[:, None] * length + torch.arange(length, device=tokens.device)
        places = pack_padded_sequence(grid, lengths.cpu(), batch_first=True)
        words = self.dropout(self.words(tokens.flatten()[places.data]))
        output, cell = (part.index_select(0, order // count) for part in memory)
        outputs = []
        # Calling nn.LSTM on packed rows is slower on a CPU, fails under its autocast on many, and has no
        # backward pass on CUDA in evaluation mode, where policy gradients are taken.
        for gates in torch.split(self._input_gates(words), places.batch_sizes.tolist()):
            output, cell = self._advance(gates, output[: len(gates)], cell[: len(gates)])
            outputs.append(output)
        return self.dropout(torch.cat(outputs)), places.data

    def start(self, memory: Memory) -> State:
        return memory

    def step(
        self, memory: Memory, state: State, tokens: Tensor, rows: Rows, distinct: int
    ) -> tuple[Tensor, State]:
        # Many prefixes end in the same few words.
        used = tokens.new_zeros(self.config.vocabulary).index_fill_(0, tokens, 1)
        gates = self._input_gates(self.words(true_places(used > 0, distinct)))
        output, cell = self._advance(gates.index_select(0, used.cumsum(0)[tokens] - 1), *state)
        return output, (output, cell)

    def _input_gates(self, inputs: Tensor) -> Tensor:
        weight, _, input_bias, output_bias = self.lstm.all_weights[0]
        return functional.linear(inputs, weight, input_bias + output_bias)

    def _advance(self, gates: Tensor, output: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        return lstm_update(torch.addmm(gates, output, self.lstm.all_weights[0][1].T), cell)
