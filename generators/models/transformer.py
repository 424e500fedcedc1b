"""Section 3.3: the Transformer, whose decoder layers read the last encoder layer or each their own."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from generators.models.config import ModelConfig
from generators.models.rows import Rows, group_rows
from generators.models.speaker import Features, Memory, Speaker, State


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
        queries = torch.unflatten(rows.spread(self.query(x)), 2, (self.heads, -1)).transpose(1, 2)
        source = torch.unflatten(source.to(queries.dtype), 2, (2, self.heads, -1))
        keys, values = source.transpose(1, 3).unbind(2)
        seen = functional.scaled_dot_product_attention(queries, keys, values, is_causal=causal)
        change = self.out(rows.collect(seen.transpose(1, 2).flatten(2)))
        result: Tensor = self.norm(x + functional.dropout(change, dropout))
        return result


class FeedForward(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.widen = nn.Linear(config.width, 4 * config.width)
        self.narrow = nn.Linear(4 * config.width, config.width)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, x: Tensor, dropout: float) -> Tensor:
        result: Tensor = self.norm(x + functional.dropout(self.narrow(self.widen(x).relu_()), dropout))
        return result


class EncoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.own = Attention(config)
        self.feed = FeedForward(config)

    def forward(self, x: Tensor, rows: Rows, dropout: float) -> Tensor:
        source = rows.spread(self.own.key_value(x))
        result: Tensor = self.feed(self.own(x, source, rows, dropout), dropout)
        return result


class DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.own = Attention(config)
        self.cross = Attention(config)
        self.feed = FeedForward(config)

    def forward(self, x: Tensor, scene: Tensor, sequences: Rows, targets: Rows, dropout: float) -> Tensor:
        source = sequences.spread(self.own.key_value(x))
        x = self.own(x, source, sequences, dropout, causal=True)
        result: Tensor = self.feed(self.cross(x, scene, targets, dropout), dropout)
        return result

    def step(
        self, x: Tensor, scene: Tensor, past: Tensor, alone: Rows, targets: Rows
    ) -> tuple[Tensor, Tensor]:
        past = torch.cat([past, self.own.key_value(x)[:, None]], dim=1)
        x = self.own(x, past, alone, 0.0)
        return self.feed(self.cross(x, scene, targets, 0.0), 0.0), past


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
        regions = self.regions(features.regions) + self.region_positions
        return torch.cat([self.target(features.target)[:, None].to(regions.dtype), regions], dim=1)

    def encode(self, features: Features) -> Memory:
        grid = self.dropout(self.scene_norm(self.embed(features)))
        targets, tokens, _ = grid.shape
        rows = group_rows(torch.arange(targets * tokens, device=grid.device) // tokens, targets)
        x, levels = rows.collect(grid), []
        for layer in self.encoder:
            x = layer(x, rows, self._dropout_rate())
            levels.append(rows.spread(x))
        if self.config.connection == "original":
            levels = [levels[-1]] * len(levels)
        return tuple(
            layer.cross.key_value(level) for layer, level in zip(self._layers(), levels, strict=True)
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
        return tuple(scene.new_zeros(len(scene), 0, 2 * self.config.width) for scene in memory)

    def step(self, memory: Memory, state: State, tokens: Tensor, rows: Rows) -> tuple[Tensor, State]:
        each = torch.arange(len(tokens), device=tokens.device)
        alone = Rows(each, each, len(tokens), 1)
        x = self._embed_words(tokens, torch.full_like(tokens, state[0].shape[1]))
        pasts = []
        for layer, scene, past in zip(self._layers(), memory, state, strict=True):
            x, past = layer.step(x, scene, past, alone, rows)
            pasts.append(past)
        return x, tuple(pasts)

    def _embed_words(self, tokens: Tensor, positions: Tensor) -> Tensor:
        result: Tensor = self.word_norm(self.words(tokens) + self.word_positions(positions))
        return result

    def _dropout_rate(self) -> float:
        return self.config.dropout if self.training else 0.0

    def _layers(self) -> list[DecoderLayer]:
        return cast(list[DecoderLayer], list(self.decoder))
