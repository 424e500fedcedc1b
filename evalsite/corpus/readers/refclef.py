"""RefCLEF's combined labels. A ref in testAB counts in testA and testB, but a target has one split."""

import re
from collections import Counter

from analysis.messages import Message, Option
from evalsite.corpus.records import DatasetRecords
from evalsite.errors import InputError

COMBINED = re.compile(r"test[ABC]{2,3}")


def with_split_whole(records: DatasetRecords, split: str | None) -> tuple[DatasetRecords, list[str]]:
    """Moves into `split` every target that refer.py would give for it. Also returns what to warn of."""
    shared = Counter(each.split for each in records.targets if COMBINED.fullmatch(each.split))
    parts = sorted({f"test{letter}" for label in shared for letter in label.removeprefix("test")})
    if not shared and split is None:
        return records, []
    if split is None:
        counts = ", ".join(f"{count:,} in {label}" for label, count in sorted(shared.items()))
        note = (
            f"Refs with combined labels are splits of their own here ({counts}), but UNC's refer.py "
            f"counts them in {' and '.join(parts)}. To have one of those whole, import under another name "
            "and give it as "
        )
        return records, [Message(note, Option("split"), ".")]
    if split not in parts:
        advice = f"Choose from: {', '.join(parts)}." if parts else "Leave it out."
        raise InputError(
            Option("split"),
            f" {split}: these refs name their splits, and none has a combined label that includes it. "
            f"{advice}",
        )
    moved = {label for label in shared if split[-1] in label}
    targets = [each._replace(split=split) if each.split in moved else each for each in records.targets]
    others = " and ".join(each for each in parts if each != split)
    return records._replace(targets=targets), [
        f"{split} includes the refs labelled {' or '.join(sorted(moved))}. "
        f"Shared refs are missing from {others}."
    ]
