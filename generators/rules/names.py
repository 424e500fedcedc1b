"""The speakers' names, for callers that should not load the rest."""

NAMES = ("voa", "voa-mitchell", "voa-fitted", "incremental", "type-only")
FITTED = ("voa-mitchell", "voa-fitted", "incremental")
FITTED_ON_COLOUR = ("voa-mitchell", "voa-fitted")
