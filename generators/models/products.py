"""The Transformer's matrix products, which are four fifths of its time when it decodes on a CPU."""

import torch
from torch import Tensor, nn

# Below this, calling oneDNN costs more than it saves.
_FEWEST_WEIGHTS = 2**16
_HAS_AVX512 = torch.backends.cpu.get_cpu_capability() == "AVX512"


def project(layer: nn.Linear, x: Tensor) -> Tensor:
    """Give `layer(x)`, by oneDNN where that suits.

    Torch sends float32 products to MKL, which takes twice as long as oneDNN on AMD's processors with AVX-512.
    Both compute in float32. The number of rows plays no part in the choice, so a batch's size cannot move it.
    """
    if _suits_onednn(layer, x):
        return linear_by_onednn(layer, x)
    result: Tensor = layer(x)
    return result


def linear_by_onednn(layer: nn.Linear, x: Tensor) -> Tensor:
    """Give `layer(x)` without a gradient, through the operator that `torch.compile` uses."""
    result: Tensor = torch.ops.mkldnn._linear_pointwise(x, layer.weight, layer.bias, "none", [], "")
    return result


def _suits_onednn(layer: nn.Linear, x: Tensor) -> bool:
    plain = x.is_cpu and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    available = _HAS_AVX512 and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    return plain and available and not torch.is_grad_enabled() and layer.weight.numel() >= _FEWEST_WEIGHTS
