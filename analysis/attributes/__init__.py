"""What an expression says of its target. This module is light: tables and figures live in `report`."""

from analysis.attributes.tagger import Tagger, Tags

__all__ = ["Tagger", "Tags"]
