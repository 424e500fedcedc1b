"""Put each point's label where it covers no other label, no point and as few lines as it can."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
MARKER = 3.5
GAPS = np.array([0.5, 4, 9, 15, 23, 33, 46, 62, 85, 115])
ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)


def place(points: Points, sizes: Points, avoid: Points, panel: tuple[float, float]) -> Points:
    """Find the centres of labels of `sizes`, in points from the panel's corner. `avoid` samples the lines."""
    directions = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
    # Stretched to a square, so that a label's edge or corner, never its middle, is at the given gap.
    square = directions / np.abs(directions).max(axis=1, keepdims=True)
    gaps = np.repeat(GAPS, len(ANGLES))
    centres = np.full_like(points, np.inf)
    for _ in range(3):
        for index, (point, half) in enumerate(zip(points, sizes / 2, strict=True)):
            options = point + np.concatenate([square * half + directions * (MARKER + gap) for gap in GAPS])
            options = np.clip(options, half + 1, np.array(panel) - half - 1)
            centres[index] = np.inf
            distances = np.linalg.norm(np.maximum(np.abs(options[:, None] - points) - half, 0), axis=2)
            cost = (
                10_000 * _covered(options, centres, half + sizes / 2 + (1.5, 0.5))
                + 300 * _covered(options, points, half + MARKER - 1)
                + 3 * np.minimum(_covered(options, avoid, half + 0.5), 4)
                # A label that is nearer to another point reads as that point's.
                + 9 * (distances.min(axis=1) < distances[:, index] - 0.01)
                + gaps
                + 0.1 * distances[:, index]
            )
            centres[index] = options[cost.argmin()]
    return centres


def _covered(options: Points, others: Points, reach: Points) -> NDArray[np.int64]:
    counts: NDArray[np.int64] = (np.abs(options[:, None] - others) < reach).all(axis=2).sum(axis=1)
    return counts
