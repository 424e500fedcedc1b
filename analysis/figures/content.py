"""A figure's data and words, apart from how they are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Content:
    name: str
    title: str
    data: pd.DataFrame
    notes: list[str]
    signature: str = ""
    warnings: Sequence[str] = ()
    """What a reader must know before looking at any number."""
    alt: str = field(kw_only=True)
    """What the figure shows, for a reader who cannot see it."""
