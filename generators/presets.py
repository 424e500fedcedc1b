"""The values that settings take when nobody gives them."""

import math

FEW_TARGETS = 5000


def preset_values(preset: str, arch: str, features: str, objective: str, targets: int) -> dict[str, object]:
    if arch == "listener":
        return preset_values("small", "lstm", features, "cross-entropy", targets) | _listener(targets)
    reinforces = objective != "cross-entropy"
    transformer = arch == "transformer"
    values = (
        _paper(transformer, reinforces) if preset == "paper" else _small(transformer, reinforces, targets)
    )
    values = {"samples": 5 if objective == "multi-sample" else 1, "sharpen": 1.0} | values
    if reinforces:
        values |= {"dropout": 0.0, "decay": 1.0}
    if not features.startswith("resnet"):
        values["location"] = True
    return values


def _listener(targets: int) -> dict[str, object]:
    few = targets < FEW_TARGETS
    return {
        **{"width": 64 if few else 128, "dropout": 0.2, "max_length": 40, "min_count": 1 if few else 3},
        **{"learning_rate": 3e-3, "decay": 0.8 if few else 0.6, "average": 0.995},
        "batch_size": 16 if targets < 1000 else 32 if few else 128,
        "epochs": 12 if few else 8,
    }


def _paper(transformer: bool, reinforces: bool) -> dict[str, object]:
    """Section 6.2 of Panagiaris, Hart and Gkatzia (2021). docs/researcher/models.md lists its gaps."""
    values: dict[str, object] = {
        **{"width": 512, "layers": 3, "heads": 8, "grid": 14, "location": False},
        **{"epochs": 30, "learning_rate": 5e-4, "decay": 0.8, "average": 0.0, "clip": 0.0},
        **{"min_count": 5, "max_length": 20},
        "batch_size": 10 if transformer else 128,
        "dropout": 0.1 if transformer else 0.5,
        "warmup": 20_000 if transformer else 0,
    }
    if reinforces:
        values |= {"epochs": 10, "learning_rate": 1e-5 if transformer else 5e-5, "warmup": 0}
    return values


def _small(transformer: bool, reinforces: bool, targets: int) -> dict[str, object]:
    """Few targets get smaller batches and more epochs, so that any dataset gives enough updates."""
    few = targets < FEW_TARGETS
    batch_size = 16 if targets < 1000 else 32 if few else 128
    updates = math.ceil(targets / batch_size)
    values: dict[str, object] = {
        **{"width": 64 if few else 128, "layers": 2, "heads": 4, "grid": 4, "location": True},
        **{"decay": 0.8, "average": 0.99, "clip": 5.0, "dropout": 0.1, "max_length": 15},
        "batch_size": batch_size,
        "epochs": min(30, max(6, math.ceil(600 / updates))),
        "learning_rate": 2e-3 if transformer else 6e-3,
        "warmup": 50 if transformer else 20,
        "min_count": 1 if targets < 1000 else 2 if few else 5,
    }
    if reinforces:
        values |= {"epochs": 3, "learning_rate": 3e-4 if transformer else 1e-3, "samples": 5, "sharpen": 2.0}
    return values
