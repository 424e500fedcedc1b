"""Size, location and landmarks from boxes, relative to the distractors."""

import math
from collections import defaultdict
from collections.abc import Sequence

from generators.examples import Box, Thing

Frame = tuple[int, int]

ORDINALS = ("second", "third", "fourth", "fifth")
APART = 0.04
"""Centres nearer than this share of the picture are in no clear order."""
SIZE_CONTRAST = 1.6
MINOR = 0.25
"""People overlook an object with less than this share of the target's area when they place it."""
SPECK = 0.03
CENTRAL = 0.2
NEAR = 0.1


def area(box: Box) -> float:
    return max(box[2] * box[3], 1)


def centre(box: Box, frame: Frame) -> tuple[float, float]:
    return (box[0] + box[2] / 2) / frame[0], (box[1] + box[3] / 2) / frame[1]


def sizes(boxes: Sequence[Box]) -> list[str]:
    """`large` or `small` only where no other looks larger, or smaller, and some other looks different."""
    areas = [area(box) for box in boxes]
    kinds = {(True, False): "large", (False, True): "small"}
    return [
        kinds.get((each * SIZE_CONTRAST > max(areas), each < min(areas) * SIZE_CONTRAST), "medium")
        for each in areas
    ]


def region(box: Box, frame: Frame) -> str:
    """Where in the picture, whatever else is there."""
    x, y = centre(box, frame)
    if abs(x - 0.5) > 0.12:
        return "left" if x < 0.5 else "right"
    if abs(y - 0.5) > 0.25:
        return "top" if y < 0.45 else "bottom"
    return "middle"


def places(box: Box, rivals: Sequence[Box], frame: Frame) -> list[str]:
    """Locations that single the box out from its rivals: ends by their margin, inner places, then depth."""
    x, y = centre(box, frame)
    peers = [rival for rival in rivals if area(rival) >= MINOR * area(box)] or rivals
    if not peers:
        return []
    xs, ys = zip(*(centre(peer, frame) for peer in peers), strict=True)
    margins = {
        "left" if x < 0.45 else "leftmost": min(xs) - x,
        "right" if x > 0.55 else "rightmost": x - max(xs),
        "top" if y < 0.45 else "topmost": (min(ys) - y) / 2,
        "bottom" if y > 0.55 else "lowest": (y - max(ys)) / 2,
    }
    found = sorted((place for place in margins if margins[place] >= APART), key=lambda place: -margins[place])
    before, after = sum(other < x for other in xs), sum(other > x for other in xs)
    if before and after and min(abs(other - x) for other in xs) >= APART:
        if before == after and abs(x - 0.5) < CENTRAL:
            found.append("middle")
        found += _ordinal(box, rivals, frame, before, after)
    return found + _depth(box, peers, frame)


def _ordinal(box: Box, rivals: Sequence[Box], frame: Frame, before: int, after: int) -> list[str]:
    """Only from a side where the count is the same whether or not a listener counts the minor rivals."""
    x = centre(box, frame)[0]
    seen = [centre(rival, frame)[0] for rival in rivals if area(rival) >= SPECK * area(box)]
    sides = [
        (before, "left", sum(each < x for each in seen)),
        (after, "right", sum(each > x for each in seen)),
    ]
    sure = sorted((count, side) for count, side, all_seen in sides if count == all_seen <= len(ORDINALS))
    return [f"{ORDINALS[count - 1]} from the {side}" for count, side in sure[:1]]


def is_outdone(box: Box, rivals: Sequence[Box], frame: Frame) -> bool:
    """Whether a listener who is told the box's side of the picture would take a rival."""
    side, x = region(box, frame), centre(box, frame)[0]
    others = [centre(rival, frame)[0] for rival in rivals if area(rival) >= MINOR * area(box)]
    return any(
        other < x - APART if side == "left" else side == "right" and other > x + APART for other in others
    )


def _depth(box: Box, peers: Sequence[Box], frame: Frame) -> list[str]:
    """On level ground, what is nearer looks larger and stands lower."""
    cues = [((box[1] + box[3] - peer[1] - peer[3]) / frame[1], area(box) / area(peer)) for peer in peers]
    if all(lower >= APART and ratio >= SIZE_CONTRAST for lower, ratio in cues):
        return ["front"]
    if all(lower <= -APART and ratio <= 1 / SIZE_CONTRAST for lower, ratio in cues):
        return ["back"]
    return []


def landmark(target: Thing, rivals: Sequence[Box], others: Sequence[Thing], frame: Frame) -> str | None:
    """Such as `next to the dog`: a near object whose kind no rival is nearly as close to."""
    kinds = defaultdict(list)
    for thing in others:
        if thing.category != target.category:
            kinds[thing.category].append(thing.box)
    reach = NEAR * math.hypot(*frame)
    fitting = []
    for kind, boxes in kinds.items():
        gap, box = min((_gap(target.box, box), box) for box in boxes)
        clear = all(_gap(rival, each) > 2 * gap + reach / 10 for rival in rivals for each in boxes)
        # "A skis" would not do, and a category's name does not say whether it is plural.
        if gap <= reach and clear and (len(boxes) == 1 or not kind.endswith("s")):
            fitting.append((len(boxes) == 1, area(box), kind, box))
    if not fitting:
        return None
    only, _, kind, box = max(fitting)
    article = "the" if only else "an" if kind.lower().startswith(tuple("aeiou")) else "a"
    return f"{_relation(target.box, box)} {article} {kind}"


def _overlaps(a: Box, b: Box) -> tuple[float, float]:
    """Along each axis; negative where there is a gap."""
    across, down = (min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]) for i in (0, 1))
    return across, down


def _gap(a: Box, b: Box) -> float:
    return math.hypot(*(min(0, overlap) for overlap in _overlaps(a, b)))


def _relation(box: Box, other: Box) -> str:
    across, down = _overlaps(box, other)
    if down <= 0 < across:
        return "above" if box[1] < other[1] else "below"
    shared = max(0, across) * max(0, down)
    if shared < 0.7 * min(area(box), area(other)):
        return "next to"
    return "with" if area(other) < area(box) else "near"
