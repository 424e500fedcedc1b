"""Counts, on the CPU, the operations that would make the host wait for a GPU."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

aten = torch.ops.aten
INDEXING = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)
# These reach no operator on the CPU, so only the Python call shows them.
READS = ("tolist", "numpy", "cpu", "__array__")


class Operators(TorchDispatchMode):
    def __init__(self, seen):
        super().__init__()
        self.seen = seen

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if waits(func, args, kwargs or {}):
            self.seen.append(str(func))
        return func(*args, **(kwargs or {}))


class Reads(TorchFunctionMode):
    def __init__(self, seen):
        super().__init__()
        self.seen = seen

    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func.__name__ in READS:
            self.seen.append(func.__name__)
        return func(*args, **(kwargs or {}))


def waits(func, args, kwargs):
    """Torch's own tags mark the operators whose result, or its size, depends on the data."""
    if func.overloadpacket in INDEXING:
        return any(index is not None and index.dtype == torch.bool for index in args[1])
    if func.overloadpacket is aten.repeat_interleave:
        return kwargs.get("output_size") is None
    if func.overloadpacket in (aten.lift_fresh, aten.masked_scatter, aten.masked_scatter_):
        return True  # lift_fresh is a tensor made from the host's data
    return bool({torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(func.tags))


def waits_in(work, seen=None):
    """Name each wait in `work()`."""
    seen = [] if seen is None else seen
    with Reads(seen), Operators(seen):
        work()
    return seen


def waits_by_step(model, work):
    """Count the waits from the start of each of the model's steps to the next, or to the end of `work()`."""
    seen, starts, step = [], [], model.step
    model.step = lambda *given: starts.append(len(seen)) or step(*given)
    try:
        waits_in(work, seen)
    finally:
        del model.step
    return [end - start for start, end in zip(starts, [*starts[1:], len(seen)], strict=True)]
