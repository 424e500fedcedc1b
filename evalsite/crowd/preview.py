"""What the previews of studies and games share."""

from typing import Any

CODE = "PREVIEW"
Sitting = dict[str, Any]
"""All that there is to remember, as JSON: the `hand`, the place `at` in it, and that trial's `answers`."""
