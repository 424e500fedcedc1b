"""Automatic scores of the very texts that a study showed."""

from collections.abc import Iterator, Sequence

from analysis.messages import Message, Remedy
from analysis.scores.measurements import measure
from analysis.scores.metric import Texts
from analysis.scores.registry import optional_metrics
from analysis.scores.tokens import note_for
from evalsite.corpus.lookup import texts_by_target
from evalsite.corpus.models import HUMAN
from evalsite.corpus.withdrawal import PLACEHOLDER
from evalsite.reports.stimuli import Shown
from evalsite.studies.models import Study

Scores = dict[int, dict[str, float]]


def score_stimuli(
    study: Study, stimuli: Sequence[Shown], optional: tuple[str, ...]
) -> tuple[Scores, list[str]]:
    """Score each stimulus that a system other than `human` wrote, by primary key, and add notes."""
    own = [stimulus for stimulus in stimuli if stimulus.systems != [HUMAN]]
    notes = ["CIDEr's frequencies come from the whole split."]
    notes += note_for(text for stimulus in own for text in stimulus.texts)
    for metric in optional_metrics():
        if metric.name not in optional:
            remedy = Remedy(f"; `export` and `report --{metric.name}` can.", "; Export has a zip with it.")
            notes.append(Message(f"{metric.label} was not run", remedy))
    splits = list(_by_split(study, own))
    measured, failures = measure((texts for _, texts in splits), optional if own else ())
    scores: Scores = {}
    for (keys, _), found in zip(splits, measured, strict=True):
        columns = {name: each.items.tolist() for name, each in found.items()}
        scores |= {key: {name: columns[name][row] for name in columns} for row, key in enumerate(keys)}
    return scores, [*notes, *failures.values()]


def _by_split(study: Study, stimuli: Sequence[Shown]) -> Iterator[tuple[list[int], Texts]]:
    for split in study.design["splits"]:
        within = [stimulus for stimulus in stimuli if stimulus.target.split == split]
        references = texts_by_target(study.dataset, HUMAN, split) if within else {}
        # An erasure can have taken a target's only reference, or the text itself.
        within = [
            each for each in within if each.target.source_id in references and PLACEHOLDER not in each.texts
        ]
        if within:
            theirs = [references[stimulus.target.source_id] for stimulus in within]
            # Frequencies from the study's few targets alone would inflate CIDEr.
            texts = Texts([each.texts for each in within], theirs, list(references.values()))
            yield [each.pk for each in within], texts
