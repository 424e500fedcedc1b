"""What an import of outputs would store, for the user to see first."""

from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from evalsite.corpus.messages import outputs_amount, outputs_notes
from evalsite.corpus.models import Dataset, Reference
from evalsite.corpus.outputs import conflicts_named, match_systems, plan_changes
from evalsite.corpus.readers.predictions import Predictions
from evalsite.plurals import counted


class PreviewRow(NamedTuple):
    system: str
    ref_id: str
    split: str
    texts: list[str]
    references: list[str]
    """What people said of the same target, beside which a wrong id is plain to see."""


class OutputsPreview(NamedTuple):
    columns: list[str]
    """A sentence for each file, on the columns that were read."""
    rows: list[PreviewRow]
    notes: list[str]


def preview_outputs(
    dataset: Dataset,
    system: str,
    files: Sequence[Predictions],
    replace: bool = False,
    rows: int = 5,
    decoder: str | None = None,
) -> OutputsPreview:
    """Match the files as an import does, with the same refusals, and store nothing."""
    systems, notes = match_systems(dataset, system, files), []
    for name, matched in systems.items():
        with conflicts_named(files):
            plan = plan_changes(
                dataset, name, matched.sets, replace, {"decoder": decoder} if decoder else None
            )
        notes += [f"{name}: {outputs_amount(matched)}.", *outputs_notes(matched, dataset.name)]
        if plan.differing or plan.removed:
            notes.append(
                f"This replaces the text of {counted(len(plan.differing), 'target')}, and removes that of "
                f"{len(plan.removed):,} more in the same splits."
            )
    each_system = ([(name, *pair) for pair in islice(m.sets.items(), rows)] for name, m in systems.items())
    in_turns = (each for turn in zip_longest(*each_system) for each in turn if each)
    shown = [_row(dataset, *each) for each in islice(in_turns, rows)]
    return OutputsPreview([file.columns for file in files], shown, notes)


def _row(dataset: Dataset, system: str, ref_id: str, texts: list[str]) -> PreviewRow:
    target = dataset.targets.get(source_id=ref_id)
    references = Reference.objects.filter(target=target).order_by("pk").values_list("text", flat=True)
    return PreviewRow(system, ref_id, target.split, texts, list(references))
