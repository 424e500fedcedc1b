"""The speakers' names and titles, for callers that should not load the rest."""

NAMES = {
    "voa": "Visible Objects Algorithm",
    "voa-mitchell": "VOA with Mitchell's settings",
    "voa-fitted": "VOA, improved and fitted",
    "incremental": "Incremental Algorithm",
    "type-only": "the noun alone",
}
FITTED = ("voa-mitchell", "voa-fitted", "incremental")
FITTED_ON_COLOUR = ("voa-mitchell", "voa-fitted")
