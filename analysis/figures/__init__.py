"""Figures for a paper. Making a `Chart` is cheap: matplotlib is loaded when one is rendered."""

from analysis.figures.chart import FORMATS, Chart, write_charts
from analysis.figures.quality import tradeoff
from analysis.figures.ratings import likert
from analysis.figures.success import task_success

__all__ = ["FORMATS", "Chart", "likert", "task_success", "tradeoff", "write_charts"]
