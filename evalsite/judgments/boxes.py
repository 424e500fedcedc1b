"""Drawn boxes as measures: how many, and how well they fit the true ones."""

from analysis.boxes import iou
from evalsite.judgments.records import Box, Found

THRESHOLD = 0.5
SCORES = ("accuracy", "overlap")


def measure_boxes(found: Found) -> None:
    scored = any(answer.true_boxes is not None for answer in found.answers)
    drawn = [(answer, answer.boxes) for answer in found.answers if answer.boxes is not None]
    for answer, boxes in drawn:
        answer.boxes = _with_area(boxes)
        found.left_out["empty_boxes"] += len(boxes) - len(answer.boxes)
        answer.ratings["boxes_drawn"] = len(answer.boxes)
        if answer.true_boxes is not None:
            answer.ratings |= _scores(answer.boxes, _with_area(answer.true_boxes))
        elif scored:
            found.left_out["unscored"] += 1
    if scored:
        found.notes.append(
            "Drawn and true boxes are paired for the highest total IoU. Overlap is the mean IoU, with 0 "
            "for a box left over. Accuracy is the share of answers with none left over and every IoU at "
            f"least {THRESHOLD}."
        )
    elif drawn:
        found.notes.append("The boxes are counted but not scored, since no true boxes were given.")


def _with_area(boxes: list[Box]) -> list[Box]:
    return [box for box in boxes if box[2] > 0 and box[3] > 0]


def _scores(drawn: list[Box], true: list[Box]) -> dict[str, float]:
    from scipy.optimize import linear_sum_assignment

    if not drawn or not true:
        return dict.fromkeys(SCORES, float(drawn == true))
    overlaps = [[iou(a, b) for b in true] for a in drawn]
    paired = [overlaps[a][b] for a, b in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)]
    return {
        "accuracy": float(len(drawn) == len(true) and min(paired) >= THRESHOLD),
        "overlap": sum(paired) / max(len(drawn), len(true)),
    }
