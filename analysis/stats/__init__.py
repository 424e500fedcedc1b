"""Intervals, paired tests and agreement. Tests are two-sided, and what is undefined is NaN."""

from analysis.stats.agreement import fleiss_kappa, krippendorff_alpha
from analysis.stats.intervals import crowd_interval, paired_share_interval, wilson
from analysis.stats.paired import holm, mcnemar, paired_t, wilcoxon

__all__ = [
    "crowd_interval",
    "fleiss_kappa",
    "holm",
    "krippendorff_alpha",
    "mcnemar",
    "paired_share_interval",
    "paired_t",
    "wilcoxon",
    "wilson",
]
