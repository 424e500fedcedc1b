from analysis.power.task import PlannedMeasure, TaskPlan

FITS = PlannedMeasure(
    "fits",
    "the share of yes",
    counted="A target counts with its share of {judgments} answers.",
    expected="The two systems' share of yes is {per_judgment}.",
    defaults={},
    unused=("sd",),
    hits=True,
)


class Plan(TaskPlan):
    measures, pace = [FITS], 6
