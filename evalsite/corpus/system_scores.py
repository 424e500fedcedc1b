"""Automatic scores of a dataset's stored systems, for the `score` command, its page and its job."""

from collections.abc import Callable, Sequence

from django.db.models import Exists, OuterRef
from tqdm import tqdm

from analysis.scores.model_scores import Results
from analysis.scores.report import Outputs, ScoreReport, Target, common_targets, score_report
from evalsite.corpus.expression_scores import StoredScore, imported_scores
from evalsite.corpus.lookup import find_dataset, require, require_split, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset, Object, Scorer
from evalsite.errors import InputError


def score_systems(
    dataset_name: str,
    names: Sequence[str],
    split: str,
    optional: tuple[str, ...] = (),
    progress: Callable[[], object] = lambda: None,
    listener: Scorer | None = None,
) -> ScoreReport:
    """Score systems on a split. An optional metric that cannot run is left empty, and a note says why.

    It shows the stored results of the `listener`, and every score that was imported for these systems.
    """
    dataset = find_dataset(dataset_name)
    targets, systems, keys = read_split(dataset, names, split)
    stored = [StoredScore([listener], target__split=split)] if listener else []
    stored += imported_scores(dataset, target__split=split)
    by_models = [(each.score, _results(each, systems, keys)) for each in stored]
    remarks = _lone_targets(dataset, split) if listener else []
    with tqdm(total=len(systems), desc="Scoring", unit="system", leave=False, delay=1, disable=None) as bar:
        return score_report(
            targets,
            systems,
            dataset.name,
            split,
            optional,
            lambda: (bar.update(), progress()),
            by_models,
            remarks,
        )


def texts_to_score(dataset: Dataset, names: Sequence[str], split: str) -> list[tuple[int, str]]:
    """List the texts that a report of these systems rests on, each with its target's primary key."""
    targets, systems, keys = read_split(dataset, names, split)
    common = [each.ref_id for each in common_targets(targets, systems)]
    return [(keys[key], text) for key in common for outputs in systems.values() for text in outputs.sets[key]]


def _results(stored: StoredScore, systems: dict[str, Outputs], keys: dict[str, int]) -> Results:
    return {
        name: {
            key: [stored.result(name, keys[key], text) for text in own] for key, own in outputs.sets.items()
        }
        for name, outputs in systems.items()
    }


def _lone_targets(dataset: Dataset, split: str) -> list[str]:
    others = Object.objects.filter(picture=OuterRef("object__picture"), crowd=False).exclude(
        pk=OuterRef("object")
    )
    lone = dataset.targets.filter(~Exists(others), split=split).count()
    return [f"Targets of {split} with no other annotated object for a listener to pick: {lone:,}."] * bool(
        lone
    )


def read_split(
    dataset: Dataset, names: Sequence[str], split: str
) -> tuple[list[Target], dict[str, Outputs], dict[str, int]]:
    """Give a split's targets, what the systems said of them, and the targets' primary keys by ref_id."""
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
    return targets, systems, {ref_id: key for key, ref_id in ref_ids.items()}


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
    return Outputs(sets, origins[name].get("decoder", ""), are_references=name == HUMAN, origin=origins[name])
