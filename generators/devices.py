"""Where the work runs, in what precision, and how much of it at once."""

import re
from collections.abc import Callable
from typing import TypeVar

import torch

from generators.errors import GeneratorError
from generators.observer import Observer

T = TypeVar("T")


def choose_device(name: str, observer: Observer | None = None) -> torch.device:
    """Give the named device, once it has been seen to work.

    `auto` is the first CUDA card that works, then MPS, then the CPU, and `observer` hears why a card was
    passed over. A card is counted even when its driver is too old for torch, so that this too is explained.
    """
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    others = ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if name == "auto":
        return _first_working(cards, others[0], observer or Observer())
    if name not in (known := ["cuda"] * bool(cards) + others + cards):
        raise GeneratorError(f"There is no device {name!r} here. Choose from: auto, {', '.join(known)}.")
    if name not in others and (fault := _fault(torch.device(name))):
        raise GeneratorError(f"Device {name} cannot be used: {fault}. Choose device {others[0]} instead.")
    return torch.device(name)


def _first_working(cards: list[str], fallback: str, observer: Observer) -> torch.device:
    for card in cards:
        if not (fault := _fault(torch.device(card))):
            return torch.device(card)
        observer.log(f"Device {card} cannot be used: {fault}.")
    if cards:
        observer.log(f"Using device {fallback} instead.")
    return torch.device(fallback)


def _fault(card: torch.device) -> str | None:
    """Say why a CUDA card cannot compute, or give None if it can."""
    try:
        return _too_old(card) or _probe(card)
    except Exception as error:  # CUDA's start-up errors have no common base.
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        return f"a small computation on it failed with PyTorch {torch.__version__} ({reason})"


def _too_old(card: torch.device) -> str | None:
    """Say so if the build has code only for later cards. AMD's builds name no such numbers."""
    built = [int(number) for number in re.findall(r"(?:sm|compute)_(\d+)", str(torch.cuda.get_arch_list()))]
    major, minor = torch.cuda.get_device_capability(card)
    if 10 * major + minor >= min(built, default=0):
        return None
    return (
        f"the {torch.cuda.get_device_name(card)} has compute capability {major}.{minor}, and PyTorch "
        f"{torch.__version__} needs {min(built) / 10} or later. A build for an older CUDA may support it"
    )


def _probe(card: torch.device) -> str | None:
    """Run one of torch's own kernels, a convolution and a product, since each has its own library."""
    ones = torch.ones(1, 1, 4, 4, device=card)
    sums = torch.conv2d(ones, ones[..., :3, :3])[0, 0]
    return None if (sums @ sums).tolist() == [[162, 162]] * 2 else "a small computation on it came out wrong"


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on CUDA cards that have it. Unlike float16 it needs no loss scaling."""
    if device.type == "cuda":
        # Both calls ask about the current card, which need not be ours.
        with torch.cuda.device(device):
            if torch.cuda.is_bf16_supported(including_emulation=False):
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
    """Only CUDA's allocator has an exception of its own; cuBLAS, MPS and the CPU say so in words."""
    words = ("out of memory", "can't allocate memory", "ALLOC_FAILED")
    return isinstance(error, torch.OutOfMemoryError) or any(each in str(error) for each in words)
