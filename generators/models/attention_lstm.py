"""Section 3.2: one LSTM chooses where in the target to look, and a second chooses the word."""

import torch
from torch import Tensor, nn

from generators.models.config import ModelConfig
from generators.models.lstm import lstm_update, open_forget_gate
from generators.models.rows import Rows, group_rows
from generators.models.speaker import Features, Memory, Speaker, State

# Additive attention makes a vector for each pair of prefix and region: 36 MB a target in the paper's sweep.
_MOST_NUMBERS_AT_ONCE = 2**23


class AttentionLstmSpeaker(Speaker):
    # Otherwise its first updates learn them by driving the gates to their limits, and it then all but ignores
    # its target for many epochs. The plain LSTM soon recovers, and on few targets does worse with it.
    starts_at_word_frequencies = True

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        width = config.width
        self.target = nn.Linear(config.target_size, width)
        self.regions = nn.Linear(config.region_size, width)
        self.scene_gates = nn.Linear(2 * width, 4 * width, bias=False)
        self.attention_gates = nn.Linear(3 * width, 4 * width)
        self.language_gates = nn.Linear(3 * width, 4 * width)
        self.key = nn.Linear(width, width)
        self.query = nn.Linear(width, width, bias=False)
        self.score = nn.Linear(width, 1, bias=False)
        open_forget_gate(self.attention_gates.bias)
        open_forget_gate(self.language_gates.bias)

    def encode(self, features: Features) -> Memory:
        target = self.dropout(self.target(features.target).relu())
        regions = self.dropout(self.regions(features.regions).relu())
        # The visual part of the attention LSTM's input is the same at every step.
        scene = self.scene_gates(torch.cat([target, regions.mean(1)], dim=1))
        return scene, self.key(regions), regions

    def read(self, memory: Memory, tokens: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        targets, count, length = tokens.shape
        times, sequences = wanted.flatten(0, 1).T.nonzero(as_tuple=True)
        places = sequences * length + times
        sizes = torch.bincount(times).tolist()
        words = self.dropout(self.words(tokens.flatten()[places]))
        state = self.start(memory)
        previous = torch.arange(targets, device=tokens.device) * count
        outputs = []
        for live, inputs in zip(torch.split(sequences, sizes), torch.split(words, sizes), strict=True):
            parents = torch.searchsorted(previous, live.contiguous(), right=True) - 1
            state = self.select(state, parents)
            output, state = self._advance(memory, state, inputs, group_rows(live // count, targets))
            outputs.append(output)
            previous = live.contiguous()
        return self.dropout(torch.cat(outputs)), places

    def start(self, memory: Memory) -> State:
        return (memory[0].new_zeros(len(memory[0]), self.config.width),) * 4

    def step(
        self, memory: Memory, state: State, tokens: Tensor, rows: Rows, distinct: int
    ) -> tuple[Tensor, State]:
        return self._advance(memory, state, self.words(tokens), rows)

    def _advance(self, memory: Memory, state: State, words: Tensor, rows: Rows) -> tuple[Tensor, State]:
        scene, keys, regions = memory
        attention, attention_cell, language, language_cell = state
        gates = self.attention_gates(torch.cat([words, language, attention], dim=1))
        attention, attention_cell = lstm_update(gates + scene.index_select(0, rows.owners), attention_cell)
        seen = rows.collect(self._attend(rows.spread(self.query(attention)), keys, regions))
        gates = self.language_gates(torch.cat([seen, attention, language], dim=1))
        language, language_cell = lstm_update(gates, language_cell)
        return language, (attention, attention_cell, language, language_cell)

    def _attend(self, queries: Tensor, keys: Tensor, regions: Tensor) -> Tensor:
        size = max(1, _MOST_NUMBERS_AT_ONCE // (queries.shape[1] * keys[0].numel()))
        scores = [
            self.score((query[:, :, None] + key[:, None]).tanh_()).squeeze(3)
            for query, key in zip(torch.split(queries, size), torch.split(keys, size), strict=True)
        ]
        return torch.cat(scores).float().softmax(2).to(regions.dtype) @ regions
