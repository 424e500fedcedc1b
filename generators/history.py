"""What a model's folder says of its training. No torch."""

from pathlib import Path
from typing import Any

from generators.manifest import read_manifest


def read_history(folder: Path) -> list[dict[str, Any]]:
    """A row for each finished epoch, with the fields of `generators.manifest.Epoch`; none before training."""
    manifest = read_manifest(folder)
    return [epoch.model_dump() for epoch in manifest.history] if manifest else []
