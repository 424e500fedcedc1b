"""Dropping a draft's targets or whole pictures, and putting them back."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from analysis.messages import message_of
from evalsite.console.drafts.designs import (
    as_asked,
    design_from,
    outline_of,
    with_flexible_batch,
    within_reach,
)
from evalsite.console.kinds import pages_of
from evalsite.crowd.lifecycle import save_draft
from evalsite.crowd.models import Subject
from evalsite.crowd.review import Exhibit
from evalsite.crowd.subjects import kind_of
from evalsite.errors import InputError

SHRUNK = {"targets": "the number of targets", "batch": "the stimuli in an assignment"}
SAME_PICTURE = "A replacement is in the same picture. If the picture is at fault, drop the whole picture."


def drop(draft: Subject, names: Collection[str], *, whole_pictures: bool = False) -> str:
    """Drop those of the draft's targets that have these names, and say what came of it."""
    before = outline_of(draft).exhibits
    chosen = [each for each in before if each.name in names]
    pictures, names = _pictures_of(draft, chosen), {each.name for each in chosen}
    gone = set(pages_of(draft).names_in(pictures)) if whole_pictures else names
    plan = _save(draft, {*draft.design.get("dropped", []), *gone}, sum(each.name in gone for each in before))
    known = {each.key for each in before}
    fresh = [each for each in kind_of(draft).outline(plan).exhibits if each.key not in known]
    count = (
        f"{len(pictures):,} whole picture{'s' * (len(pictures) > 1)}" if whole_pictures else f"{len(names):,}"
    )
    said = [f"Dropped {count}.", *_shrinkage(draft, plan)]
    if fresh:
        said.append(f"The next in the draw came in, so read those too: {len(fresh):,}.")
    if pictures & _pictures_of(draft, fresh):
        said.append(SAME_PICTURE)
    return " ".join(said)


def put_back(draft: Subject, names: Collection[str]) -> str:
    dropped = set(draft.design.get("dropped", []))
    count = len(dropped.intersection(names))
    plan = _save(draft, dropped.difference(names), count)
    return " ".join([f"Put back {count:,}.", *_shrinkage(draft, plan)])


def _pictures_of(draft: Subject, exhibits: list[Exhibit]) -> set[int]:
    return {each.picture_id for each in pages_of(draft).objects([each.key for each in exhibits]).values()}


def _save(draft: Subject, dropped: Collection[str], changed: int) -> Any:
    """Save the drops. If the dataset has too few others, the draft loses up to `changed` targets."""
    if not changed:
        raise InputError("None of them was ticked, so nothing has changed.")
    keys, targets = draft.design | {"dropped": list(dropped)}, draft.design["targets"]
    sizes = list(range(targets, max(0, targets - changed - 1), -1)) if targets else [None]
    if keys.get("detect"):
        with suppress(InputError):
            return _save_sized(draft, keys)
        del keys["detect"]  # What is left can detect no gap, and is only a trial.
    while True:
        try:
            return save_draft(with_flexible_batch(design_from(keys | {"targets": sizes.pop(0)})), draft)
        except InputError as error:
            # Practice and checks need pictures that are not the targets', so fewer targets help them too.
            if not sizes or error.field not in ("targets", "practice"):
                cause = "Nothing has changed, since the draft could not be saved so: "
                raise InputError(cause, message_of(error)) from error


def _save_sized(draft: Subject, keys: dict[str, Any]) -> Any:
    """Keep the size that `detect` gave. If too few targets are left, size it anew, or else widen the gap."""
    with suppress(InputError):
        return save_draft(with_flexible_batch(design_from(keys)), draft)
    design = design_from(as_asked(draft.design) | {"dropped": keys["dropped"]})
    return save_draft(within_reach(with_flexible_batch(design)), draft)


def _shrinkage(draft: Subject, plan: Any) -> list[str]:
    was, now = draft.design, plan.design.model_dump()
    fell = [
        f"{SHRUNK[key]} from {was[key]:,} to {now[key]:,}"
        for key in SHRUNK
        if (now.get(key) or 0) < (was.get(key) or 0)
    ]
    said = [f"The dataset has too few others, which lowers {', and '.join(fell)}."] if fell else []
    if (most := now.get("targets_per_picture", 1)) > was.get("targets_per_picture", 1):
        said.append(
            f"Pictures have run short, so it now has {now['targets']:,} targets, up to {most} in one."
        )
    if was.get("detect") != (gap := now.get("detect")):
        said.append(f"It is now sized to detect {gap:g} points." if gap else "It can now detect no gap.")
    return said
