"""Section 3.3: the Transformer, whose decoder layers read the last encoder layer or each their own."""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from generators.models.config import ModelConfig
from generators.models.products import project
from generators.models.rows import Rows, group_rows
from generators.models.speaker import Features, Memory, Speaker, State

# A CPU is fastest on as many prefixes as stay in its cache. Some CUDA kernels limit a batch to 65,535.
_PREFIXES_AT_ONCE_ON_CPU, _PREFIXES_AT_ONCE = 32, 2**15


class Attention(nn.Module):
    """Multi-head attention with its residual connection and normalisation."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.query = nn.Linear(config.width, config.width)
        self.key_value = nn.Linear(config.width, 2 * config.width)
        self.out = nn.Linear(config.width, config.width)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, x: Tensor, source: Tensor, rows: Rows, dropout: float, causal: bool = False) -> Tensor:
        """The rows `x` [N, W] of a group all read that group's one copy of keys and values [G, L, 2W]."""
        seen = self._attend(rows.spread(project(self.query, x)), source, causal)
        return self._add(x, rows.collect(seen), dropout)

    def recall(self, x: Tensor, past: Sequence[Tensor], paths: Tensor) -> Tensor:
        """Each row of `x` [N, W] reads its own prefix, whose keys and values are `past[t][paths[t]]`."""
        size = _PREFIXES_AT_ONCE_ON_CPU if x.is_cpu else _PREFIXES_AT_ONCE
        batches = zip(torch.split(project(self.query, x), size), torch.split(paths, size, 1), strict=True)
        seen = []
        for queries, places in batches:
            source = [level.index_select(0, rows) for level, rows in zip(past, places, strict=True)]
            seen.append(self._attend(queries[:, None], torch.stack(source, dim=1))[:, 0])
        return self._add(x, torch.cat(seen), 0.0)

    def _attend(self, queries: Tensor, source: Tensor, causal: bool = False) -> Tensor:
        queries = torch.unflatten(queries, 2, (self.heads, -1)).transpose(1, 2)
        source = torch.unflatten(source.to(queries.dtype), 2, (2, self.heads, -1))
        keys, values = source.transpose(1, 3).unbind(2)
        seen = functional.scaled_dot_product_attention(queries, keys, values, is_causal=causal)
        return seen.transpose(1, 2).flatten(2)

    def _add(self, x: Tensor, seen: Tensor, dropout: float) -> Tensor:
        change = project(self.out, seen)
        result: Tensor = self.norm(x + functional.dropout(change, dropout))
        return result


class FeedForward(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.widen = nn.Linear(config.width, 4 * config.width)
        self.narrow = nn.Linear(4 * config.width, config.width)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, x: Tensor, dropout: float) -> Tensor:
        change = project(self.narrow, project(self.widen, x).relu_())
        result: Tensor = self.norm(x + functional.dropout(change, dropout))
        return result


class EncoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.own = Attention(config)
        self.feed = FeedForward(config)

    def forward(self, x: Tensor, rows: Rows, dropout: float) -> Tensor:
        source = rows.spread(project(self.own.key_value, x))
        result: Tensor = self.feed(self.own(x, source, rows, dropout), dropout)
        return result


class DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.own = Attention(config)
        self.cross = Attention(config)
        self.feed = FeedForward(config)

    def forward(self, x: Tensor, scene: Tensor, sequences: Rows, targets: Rows, dropout: float) -> Tensor:
        source = sequences.spread(project(self.own.key_value, x))
        x = self.own(x, source, sequences, dropout, causal=True)
        result: Tensor = self.feed(self.cross(x, scene, targets, dropout), dropout)
        return result

    def step(
        self, x: Tensor, scene: Tensor, past: Sequence[Tensor], paths: Tensor, targets: Rows
    ) -> tuple[Tensor, Tensor]:
        """Give the outputs for the newest tokens `x`, and those tokens' keys and values."""
        newest = project(self.own.key_value, x)
        x = self.own.recall(x, [*past, newest], paths)
        return self.feed(self.cross(x, scene, targets, 0.0), 0.0), newest


class TransformerSpeaker(Speaker):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        width = config.width
        self.target = nn.Linear(config.target_size, width)
        self.regions = nn.Linear(config.region_size, width)
        self.region_positions = nn.Parameter(0.1 * torch.randn(config.regions, width))
        self.scene_norm = nn.LayerNorm(width)
        self.word_positions = nn.Embedding(config.max_length + 1, width)
        self.word_norm = nn.LayerNorm(width)
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.layers))
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.layers))

    def embed(self, features: Features) -> Tensor:
        """The encoder's input [B, 1 + K, W], before normalisation."""
        regions = project(self.regions, features.regions) + self.region_positions
        return torch.cat([self.target(features.target)[:, None].to(regions.dtype), regions], dim=1)

    def encode(self, features: Features) -> Memory:
        grid = self.dropout(self.scene_norm(self.embed(features)))
        targets, tokens, _ = grid.shape
        rows = group_rows(torch.arange(targets * tokens, device=grid.device) // tokens, targets, tokens)
        x, levels = rows.collect(grid), []
        for layer in self.encoder:
            x = layer(x, rows, self._dropout_rate())
            levels.append(rows.spread(x))
        if self.config.connection == "original":
            levels = [levels[-1]] * len(levels)
        return tuple(
            project(layer.cross.key_value, level) for layer, level in zip(self._layers(), levels, strict=True)
        )

    def read(self, memory: Memory, tokens: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        batch, count, length = tokens.shape
        places = wanted.flatten().nonzero().squeeze(1)
        sequences = group_rows(places // length, batch * count)
        targets = group_rows(places // (count * length), batch)
        x = self.dropout(self._embed_words(tokens.flatten()[places], places % length))
        for layer, scene in zip(self.decoder, memory, strict=True):
            x = layer(x, scene, sequences, targets, self._dropout_rate())
        return x, places

    def start(self, memory: Memory) -> State:
        """The state is `paths` [T, N], then each step's keys and values for each layer.

        Those stay where they were written, shared by all the prefixes that continue them. `paths` says
        which row of each step a prefix came through.
        """
        return (memory[0].new_zeros(0, len(memory[0]), dtype=torch.long),)

    def select(self, state: State, parents: Tensor) -> State:
        return state[0].index_select(1, parents), *state[1:]

    def step(
        self, memory: Memory, state: State, tokens: Tensor, rows: Rows, distinct: int
    ) -> tuple[Tensor, State]:
        paths, *past = state
        x = self._embed_words(tokens, torch.full_like(tokens, len(paths)))
        paths = torch.cat([paths, torch.arange(len(tokens), device=tokens.device)[None]])
        added = []
        for index, (layer, scene) in enumerate(zip(self._layers(), memory, strict=True)):
            x, newest = layer.step(x, scene, past[index :: len(memory)], paths, rows)
            added.append(newest)
        return x, (paths, *past, *added)

    def _embed_words(self, tokens: Tensor, positions: Tensor) -> Tensor:
        result: Tensor = self.word_norm(self.words(tokens) + self.word_positions(positions))
        return result

    def _dropout_rate(self) -> float:
        return self.config.dropout if self.training else 0.0

    def _layers(self) -> list[DecoderLayer]:
        return cast(list[DecoderLayer], list(self.decoder))
