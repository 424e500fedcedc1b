"""A figure's data and words, and the name of what draws them."""

from collections.abc import Mapping, Sequence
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
    kind: str = field(kw_only=True)
    """The module of this package whose `draw` is given a sheet, the data and the `options`."""
    options: Mapping[str, object] = field(default_factory=dict, kw_only=True)
