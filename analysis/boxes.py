"""Overlap of boxes, each `[x, y, width, height]`."""

from collections.abc import Sequence


def iou(a: Sequence[float], b: Sequence[float]) -> float:
    """Intersection over union, on continuous coordinates (UNC's notebook counts inclusive pixels)."""
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    if width <= 0 or (height := min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])) <= 0:
        return 0.0
    shared = width * height
    # Rounded so that floating-point noise cannot move an exact 0.5 or 1 across a threshold.
    return round(shared / (a[2] * a[3] + b[2] * b[3] - shared), 12)
