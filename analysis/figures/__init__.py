"""Figures for a paper. Making a `Chart` is cheap: matplotlib is loaded when one is rendered."""

from analysis.figures.chart import FORMATS, Chart, write_charts
from analysis.figures.points import estimates
from analysis.figures.quality import tradeoff
from analysis.figures.ratings import likert

__all__ = ["FORMATS", "Chart", "estimates", "likert", "tradeoff", "write_charts"]
