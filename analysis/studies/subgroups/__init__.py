"""Breaking the main measure down by a column that says something of each target."""

from analysis.studies.subgroups.report import break_down

__all__ = ["break_down"]
