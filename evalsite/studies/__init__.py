"""Designs, assignments, answers and the pages that workers see."""
