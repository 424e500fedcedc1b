"""The results of choices between two systems, whether a study or another tool collected them.

Each choice is two rows, one for each `system`, with its `opponent`, its `preference` (1, 0.5 or 0) and
whether it `is_first`. A tie of identical texts has such rows too, with no `worker`.
"""

from analysis.studies.measures import Measure

PREFERENCE = Measure("preference", "preference", (0, 1))
TIE = 0.5
