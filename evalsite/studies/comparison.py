"""Checking that a study can make the comparison that it names, at each of its looks."""

from collections.abc import Mapping, Sequence

from analysis.power.assumptions import FEWEST_IN_A_PART, assumed_of
from analysis.tasks import plan_of
from evalsite.errors import InputError
from evalsite.studies.candidates import Candidate
from evalsite.studies.portions import Portion
from evalsite.studies.tasks.base import Task


def require_comparison(design: Task) -> None:
    """Refuse an unknown main measure, or one system. The draw does this, once patterns are spelt out."""
    plan = plan_of(design.model_dump())
    if not plan.has_measure(plan.main) and plan.main not in (choices := plan.choices()):
        raise InputError(
            f"measure: this study has no {plan.main!r} to compare. Choose from: {', '.join(choices)}.",
            field="measure",
        )
    for key, is_used in (("detect", design.detect), ("looks", design.looks > 1)):
        if is_used and len(design.systems) < 2:
            raise InputError(f"{key} needs two systems to compare. Add one, or leave {key} out.", field=key)


def require_parts(design: Task, targets: Sequence[Candidate], portions: Mapping[int, Portion]) -> None:
    """Refuse looks whose parts are too small to test, or that would miss a split."""
    if design.looks == 1:
        return
    assumed = assumed_of(design.model_dump())
    if design.targets < assumed.fewest_targets:
        rated = " that are rated" * (assumed.compared_share < 1)
        looks = max(1, int(design.targets * assumed.compared_share / FEWEST_IN_A_PART))
        raise InputError(
            f"Each look needs {FEWEST_IN_A_PART} further targets{rated} in each split. Set looks = {looks}"
            f"{' or less' * (looks > 1)}, or targets = {assumed.fewest_targets} or more.",
            field="looks",
        )
    counted = [each for each in targets if assumed.compared_share == 1 or portions[each.id].rated]
    if len({(each.split, portions[each.id].part) for each in counted}) < design.looks * len(design.splits):
        raise InputError(
            f"looks = {design.looks} would leave a look with no new target in a split, since a picture's "
            "targets stay together. Lower looks or targets_per_picture, or raise targets.",
            field="looks",
        )
