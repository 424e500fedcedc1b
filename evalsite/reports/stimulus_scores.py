"""Automatic scores of the very texts that a study showed."""

from collections.abc import Sequence

import pandas as pd

from analysis.scores import item_scores, meteor_problem
from evalsite.corpus.lookup import texts_by_target
from evalsite.corpus.models import HUMAN
from evalsite.studies.models import Stimulus, Study

SCORES = ["bleu1", "cider", "meteor", "self_cider"]


def score_stimuli(study: Study, stimuli: Sequence[Stimulus], meteor: bool) -> pd.DataFrame:
    """A row for each stimulus that a system other than `human` wrote, by primary key.

    Frequencies come from the whole split, since a sample of 60 targets would inflate CIDEr.
    """
    frames = [pd.DataFrame(columns=SCORES, dtype=float)]
    for split in study.design["splits"]:
        if own := [s for s in stimuli if s.target.split == split and s.systems != [HUMAN]]:
            references = texts_by_target(study.dataset, HUMAN, split)
            sets, theirs = [s.texts for s in own], [references[s.target.source_id] for s in own]
            scores = item_scores(sets, theirs, corpus=list(references.values()), meteor=meteor)
            frames.append(scores.set_axis([s.pk for s in own]))
    return pd.concat(frames)[SCORES]


def score_notes(meteor: bool) -> list[str]:
    missing = (
        meteor_problem()
        if meteor
        else "METEOR is slow to start, so only `export` and `report --meteor` run it."
    )
    return ["CIDEr's frequencies come from the whole split.", *([missing] if missing else [])]
