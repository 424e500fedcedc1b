"""The further columns of a stored dataset.

A column is only ever added, unless nothing uses the dataset and it is replaced. So the subgroups of an opened
study stay as they are, though the study has no copy of them.
"""

import json

from analysis.messages import Message, Option
from evalsite.corpus.bulk import update
from evalsite.corpus.models import Dataset, Target
from evalsite.corpus.records import Columns, by_column, by_target, listed


def stored_columns(dataset: Dataset | None) -> Columns:
    if dataset is None or not dataset.columns:
        return {}
    found = by_column(dataset.targets.order_by("pk").values_list("source_id", "columns").iterator())
    return {name: found[name] for name in dataset.columns if name in found}


def store_columns(dataset: Dataset, columns: Columns, *, replace: bool) -> bool:
    """Add those that the dataset lacks, or with `replace` keep just these. Say whether anything changed."""
    held = stored_columns(dataset)
    wanted = {**columns} if replace else {**held, **{k: v for k, v in columns.items() if k not in held}}
    if wanted == held:
        return False
    values, keys = by_target(wanted), dataset.targets.values_list("source_id", "pk")
    update(Target, "columns", {key: json.dumps(values.get(ref_id, {})) for ref_id, key in keys})
    dataset.columns = list(wanted)
    dataset.save(update_fields=["columns"])
    return True


def columns_kept(read: str, columns: Columns) -> str:
    """Follow a reader's sentence on the columns that it read with one on those that are kept."""
    kept = f"Kept for each target, to break results down by: {listed(columns)}." if columns else ""
    return f"{read} {kept}".strip()


def on_changed_columns(name: str, columns: Columns) -> list[str]:
    """Warn of the columns for which the dataset of this name holds other values."""
    held = stored_columns(Dataset.objects.filter(name=name).first())
    if not (changed := [each for each in columns if held.get(each, columns[each]) != columns[each]]):
        return []
    cause = (
        f"Columns that differ from those imported earlier: {listed(changed)}. Studies may rest on {name}, "
    )
    advice = "so it keeps the earlier values. To add these, rename the column. While nothing uses it, "
    return [Message(cause, advice, Option("replace"), " overwrites them.")]
