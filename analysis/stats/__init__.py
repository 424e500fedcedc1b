"""Intervals, paired tests and agreement. Tests are two-sided, and what is undefined is NaN."""

from analysis.stats.agreement import krippendorff_alpha
from analysis.stats.families import LEVEL, holm, holm_levels
from analysis.stats.intervals import crowd_interval, median_interval, quorum_interval, wilson
from analysis.stats.paired import mcnemar, paired_t

__all__ = [
    "LEVEL",
    "crowd_interval",
    "holm",
    "holm_levels",
    "krippendorff_alpha",
    "mcnemar",
    "median_interval",
    "paired_t",
    "quorum_interval",
    "wilson",
]
