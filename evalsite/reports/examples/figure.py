"""Making a figure of examples, for the command, the console, experiments and the library."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from analysis import __version__
from analysis.digests import digest_of
from analysis.examples import ExampleFigure, Scene
from analysis.figures import Chart
from analysis.studies.cells import BOX
from analysis.tables import signature
from evalsite.corpus.models import HUMAN, Dataset, Expression, Object, Reference, Target
from evalsite.corpus.screen_copies import copies_of, read_or_make
from evalsite.errors import InputError
from evalsite.reports.examples.choice import Choice
from evalsite.reports.examples.judgments import JudgedResults
from evalsite.reports.examples.results import Result, TargetResults, require_known
from evalsite.reports.examples.scores import ScoreResults
from evalsite.reports.examples.selection import choose, splits_for

MOST_LINES, LINE = 1000, 30
"""How many lines of so many characters a figure takes. That is several pages already."""


def results_for(
    dataset: Dataset, systems: Sequence[str], splits: Sequence[str], choice: Choice, *, waits: bool = True
) -> TargetResults | None:
    """Give the results that are asked for. Unless it `waits`, slow scores raise NotScoredError."""
    if choice.study:
        return JudgedResults(dataset, systems, splits, choice.study)
    return ScoreResults(dataset, systems, splits, choice.score, waits=waits) if choice.score else None


def make_examples(
    dataset: Dataset,
    systems: Sequence[str],
    choice: Choice,
    *,
    labels: Mapping[str, str] | None = None,
    waits: bool = True,
) -> ExampleFigure:
    """Make a figure of what these systems said. `labels` gives the figure other names for some of them."""
    names = {system: (labels or {}).get(system, system) for system in systems}
    if len(names) < 1 + choice.gap:
        raise InputError("A gap needs two systems." if names else "Choose a system.")
    require_known(dataset, list(names), choice.splits)
    splits = splits_for(dataset, choice)
    results = results_for(dataset, list(names), splits, choice, waits=waits)
    chosen = choose(dataset, names, splits, choice, results)
    targets = _targets(dataset, chosen.ref_ids)
    data = pd.DataFrame(_rows(targets, names, results))
    if sum(len(str(text)) // LINE + 1 for text in data["text"]) > MOST_LINES:
        raise InputError("These texts are too many for one figure. Choose fewer targets or systems.")
    scenes = _scenes(targets)
    missing = sum(not each.content for each in scenes.values())
    said = [_what_is_shown(names), chosen.sentence, *([results.note] if results else [])]
    said += ["A grey frame with the annotated boxes stands for a picture that is missing."] * bool(missing)
    fields = {"refstudy": __version__, "dataset": dataset.name, **chosen.signed}
    fields |= (results.signed if results else {}) | {"data": digest_of(data)[:12]}
    chart = Chart(
        choice.name,
        choice.title,
        data,
        [],
        signature(fields),
        results.warnings if results else (),
        alt=" ".join(said),
        kind="examples",
        options={"scenes": scenes, "width": choice.width if len(targets) > 1 else "column"},
    )
    counts = {"shown": len(targets), "out_of": chosen.out_of, "without_picture": missing}
    return ExampleFigure(chart, " ".join(said), counts)


def _what_is_shown(names: Mapping[str, str]) -> str:
    speakers = ["people (human)" if system == HUMAN else name for system, name in names.items()]
    listed = " and ".join(filter(None, [", ".join(speakers[:-1]), speakers[-1]]))
    return f"Each target is boxed in its picture, above what {listed} said of it."


def _targets(dataset: Dataset, ref_ids: Sequence[str]) -> list[Target]:
    found = dataset.targets.filter(source_id__in=ref_ids).select_related("object__picture")
    return sorted(found.defer("object__mask"), key=lambda each: ref_ids.index(each.source_id))


def _texts(targets: Sequence[Target], system: str) -> dict[int, list[str]]:
    own = Expression.objects.filter(system__name=system).order_by("position")
    rows = Reference.objects.order_by("pk") if system == HUMAN else own
    texts = defaultdict(list)
    for target, text in rows.filter(target__in=targets).values_list("target", "text"):
        texts[target].append(text)
    return texts


def _rows(
    targets: Sequence[Target], names: Mapping[str, str], results: TargetResults | None
) -> Iterator[dict[str, Any]]:
    texts = {system: _texts(targets, system) for system in names}
    for target in targets:
        about = {"ref_id": target.source_id, "split": target.split}
        about |= {"image_id": target.object.picture.source_id, "category": target.object.category}
        box = {f"target_{side}": value for side, value in zip(BOX, target.object.box, strict=True)}
        for system, name in names.items():
            result = results.result(system, target.source_id) if results else None
            said: Sequence[str | None] = (result and result.judged) or texts[system][target.pk] or [None]
            measured = {"measure": results.label if results else ""}
            yield from (
                about | box | {"system": name, "text": text} | measured | _columns(result) for text in said
            )


def _columns(result: Result | None) -> dict[str, Any]:
    return {"value": result.value, "result": result.words} if result else {"value": math.nan, "result": ""}


def _scenes(targets: Sequence[Target]) -> dict[str, Scene]:
    copies = copies_of({each.object.picture_id for each in targets if each.object.picture.file})
    scenes = {}
    for target in targets:
        picture = target.object.picture
        content = read_or_make(copies[picture.pk]) if picture.file else None
        objects = Object.objects.filter(picture=picture, crowd=False).order_by("pk").values_list(*BOX)
        size, others = (picture.width, picture.height), [] if content else list(objects)
        scenes[target.source_id] = Scene(size, target.object.box, content, others)
    return scenes
