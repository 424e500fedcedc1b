"""What an expression says of its target. This module is light: tables and figures live in `report`."""

from analysis.attributes.overlap import mention_dice, set_dice
from analysis.attributes.tagger import Tagger
from analysis.attributes.tags import Tags

__all__ = ["Tagger", "Tags", "mention_dice", "set_dice"]
