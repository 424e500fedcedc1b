"""Automatic scores of a dataset's stored systems, for the `score` command, its page and its job."""

from collections.abc import Callable, Sequence

from tqdm import tqdm

from analysis.scores.report import Outputs, ScoreReport, Target, common_targets, score_report
from evalsite.corpus.lookup import find_dataset, require, require_split, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.errors import InputError


def score_systems(
    dataset_name: str,
    names: Sequence[str],
    split: str,
    optional: tuple[str, ...] = (),
    progress: Callable[[], object] = lambda: None,
) -> ScoreReport:
    """Score systems on a split. An optional metric that cannot run is left empty, and a note says why."""
    dataset = find_dataset(dataset_name)
    require_split(dataset, split)
    rows = dataset.targets.filter(split=split).order_by("pk")
    ids = list(rows.values_list("pk", "source_id", "object__picture__source_id"))
    ref_ids = {key: ref_id for key, ref_id, _ in ids}
    systems = {name: _outputs(dataset, name, split, ref_ids) for name in names}
    references = texts_by_target(dataset, HUMAN, split)
    targets = [Target(ref_id, image_id, references.get(key, [])) for key, ref_id, image_id in ids]
    if not common_targets(targets, systems):
        sizes = ", ".join(f"{name} has {len(outputs.sets):,}" for name, outputs in systems.items())
        raise InputError(f"The systems have no target of {split} in common ({sizes}). Score them apart.")

    with tqdm(total=len(systems), desc="Scoring", unit="system", leave=False, delay=1, disable=None) as bar:
        return score_report(
            targets, systems, dataset.name, split, optional, lambda: (bar.update(), progress())
        )


def _outputs(dataset: Dataset, name: str, split: str, ref_ids: dict[int, str]) -> Outputs:
    origins = dict(dataset.systems.values_list("name", "origin"))
    origins[HUMAN] = {}
    require("system", name, origins, f" in {dataset}")
    texts = texts_by_target(dataset, name, split)
    if not texts:
        has = dataset.targets.filter(expressions__system__name=name).values_list("split", flat=True)
        splits = ", ".join(sorted(has.distinct())) or "none"
        raise InputError(f"{name!r} has no expression for {split} of {dataset}. Its splits: {splits}.")
    sets = {ref_ids[key]: each for key, each in texts.items()}
    return Outputs(sets, origins[name].get("decoder", ""), are_references=name == HUMAN)
