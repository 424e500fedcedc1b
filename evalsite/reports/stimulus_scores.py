"""Automatic scores of the very texts that a study showed."""

from collections.abc import Sequence

from analysis.scores import Meteor, MeteorError, item_scores
from analysis.scores.tokens import note_for
from evalsite.corpus.lookup import texts_by_target
from evalsite.corpus.models import HUMAN
from evalsite.corpus.withdrawal import PLACEHOLDER
from evalsite.reports.stimuli import Shown
from evalsite.studies.models import Stimulus, Study

Scores = dict[int, dict[str, float]]


def score_stimuli(
    study: Study, stimuli: Sequence[Stimulus | Shown], meteor: bool
) -> tuple[Scores, list[str]]:
    """Scores by primary key for each stimulus that a system other than `human` wrote, and notes on them."""
    notes = ["CIDEr's frequencies come from the whole split."]
    own = [stimulus for stimulus in stimuli if stimulus.systems != [HUMAN]]
    notes += note_for(text for stimulus in own for text in stimulus.texts)
    if not meteor:
        notes.append("METEOR was not run; `export` and `report --meteor` can.")
    elif own:
        try:
            with Meteor() as program:
                return _score(study, own, program), notes
        except MeteorError as error:
            notes.append(str(error))
    return _score(study, own, False), notes


def _score(study: Study, stimuli: Sequence[Stimulus | Shown], meteor: Meteor | bool) -> Scores:
    scores = {}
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
            found = item_scores(
                [s.texts for s in within], theirs, corpus=list(references.values()), meteor=meteor
            )
            metrics = list(found.columns)
            for stimulus, row in zip(within, found.to_numpy().tolist(), strict=True):
                scores[stimulus.pk] = dict(zip(metrics, row, strict=True))
    return scores
