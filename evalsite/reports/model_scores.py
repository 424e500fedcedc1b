"""Adding what listeners and imported scores made of a study's frozen texts to its record."""

import math
from collections import Counter
from dataclasses import asdict, replace

from analysis.scores.model_scores import LISTENER, mean_of
from analysis.studies.model_agreement import KEY
from analysis.studies.record import Record
from evalsite.corpus.expression_scores import StoredScore, imported_scores
from evalsite.studies.models import Study


def with_model_scores(study: Study, record: Record) -> Record:
    """Give the stimuli a column for each score that some of them have. A set needs all of its results."""
    if not (stored := _stored_for(study)):
        return record
    keys, rows = dict(study.targets.values_list("source__source_id", "source")), record.stimuli
    said = list(rows[["system", "ref_id", *record.task.texts]].itertuples(index=False))
    columns, scores, unreadable = {}, [], {}
    for each in stored:
        sets = [
            [each.result(system, keys[ref_id], text) for text in texts] for system, ref_id, *texts in said
        ]
        if any(map(all, sets)):
            columns[each.score.column] = [mean_of(own) if all(own) else math.nan for own in sets]
            unreadable[each.score.column] = sum(result.unreadable for own in sets for result in own if result)
            scores.append(asdict(each.score))
    if not columns:
        return record
    facts = record.study | {KEY: scores, "unreadable": unreadable}
    return replace(record, study=facts, stimuli=rows.assign(**columns))


def _stored_for(study: Study) -> list[StoredScore]:
    theirs = {"target__in": study.targets.values("source")}
    listeners = list(study.dataset.scorers.filter(kind=LISTENER).order_by("pk"))
    names = Counter(each.name for each in listeners)
    for each in listeners:
        # One model's name can be served by two servers.
        each.name += f" {each.key[:6]}" * (names[each.name] > 1)
    return [*(StoredScore([each], **theirs) for each in listeners), *imported_scores(study.dataset, **theirs)]
