"""Where the work runs, in what precision, and how much of it at once."""

from collections.abc import Callable
from typing import TypeVar

import torch

from generators.errors import GeneratorError
from generators.observer import Observer

T = TypeVar("T")


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA if there is one, then MPS, then the CPU."""
    usable = ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if name == "auto":
        return torch.device(usable[0])
    usable += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name not in usable:
        raise GeneratorError(f"There is no device {name!r} here. Choose from: auto, {', '.join(usable)}.")
    return torch.device(name)


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on CUDA cards that have it. Unlike float16 it needs no loss scaling."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return torch.autocast("cpu", enabled=False)


class Room:
    """How many targets go through the network at once. It halves whenever memory runs out."""

    def __init__(self, size: int, observer: Observer) -> None:
        self.size = size
        self._observer = observer

    def fit(self, work: Callable[[int], T]) -> T:
        """Call `work(size)`, which must be safe to repeat, until it fits."""
        while True:
            try:
                return work(self.size)
            except RuntimeError as error:
                if not _is_out_of_memory(error):
                    raise
            # Only out here has the traceback let go of the failed attempt's tensors.
            if self.size == 1:
                raise GeneratorError(
                    "Out of memory with one target at a time. Use a smaller model or device cpu."
                )
            self.size //= 2
            torch.cuda.empty_cache()
            self._observer.log(f"Out of memory: going on with {self.size} at a time.")


def _is_out_of_memory(error: RuntimeError) -> bool:
    """Only CUDA has an exception of its own; MPS and the CPU say so in words."""
    words = ("out of memory", "can't allocate memory")
    return isinstance(error, torch.OutOfMemoryError) or any(each in str(error) for each in words)
