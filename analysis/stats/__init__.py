"""Intervals, paired tests and agreement. Tests are two-sided, and what is undefined is NaN."""

from analysis.stats.agreement import fleiss_kappa, krippendorff_alpha
from analysis.stats.correlation import crowd_correlation
from analysis.stats.crowd import crowd_difference, crowd_interval, median_interval, quorum_interval
from analysis.stats.intervals import paired_share_interval, wilson
from analysis.stats.paired import holm, mcnemar, paired_t, wilcoxon

__all__ = [
    "crowd_correlation",
    "crowd_difference",
    "crowd_interval",
    "fleiss_kappa",
    "holm",
    "krippendorff_alpha",
    "mcnemar",
    "median_interval",
    "paired_share_interval",
    "paired_t",
    "quorum_interval",
    "wilcoxon",
    "wilson",
]
