"""Untrained networks small enough to enumerate."""

import torch

from generators.models import build_model
from generators.models.config import ModelConfig
from generators.models.speaker import Features

ARCHS = ["lstm", "lstm-att", "transformer"]


def tiny(arch="lstm", words=5, targets=3, seed=0, **changes):
    """A network in evaluation mode whose choices depend on target and prefix, and features for it."""
    torch.manual_seed(seed)
    sizes = {"target_size": 5, "region_size": 4, "regions": 3, "width": 16, "layers": 2, "heads": 2}
    config = ModelConfig(arch=arch, vocabulary=4 + words, **(sizes | {"max_length": 4} | changes))
    model = build_model(config).eval()
    with torch.no_grad():
        model.output.weight *= {"lstm": 8, "lstm-att": 24, "transformer": 2}[arch]
    return model, Features(3 * torch.randn(targets, 5), 3 * torch.randn(targets, 3, 4))


def forced(model, memory, tokens, bans=True):
    """Teacher forcing: logits [B, H, T, V] after each of `tokens` [B, H, T], which start with BOS."""
    outputs, places = model.read(memory, tokens, torch.ones_like(tokens, dtype=torch.bool))
    places, order = places.sort()
    return model.logits(outputs[order], places % tokens.shape[2] == 0, bans).view(*tokens.shape, -1)
