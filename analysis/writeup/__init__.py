"""A draft methods paragraph and a datasheet, from stored facts alone."""

from analysis.writeup.build import write_up
from analysis.writeup.document import Blank, WriteUp
from analysis.writeup.facts import Facts, Recruitment
from analysis.writeup.formats import FORMATS

__all__ = ["FORMATS", "Blank", "Facts", "Recruitment", "WriteUp", "write_up"]
