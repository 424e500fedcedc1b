"""Deciding a look: whether a study goes on, has found a difference, or gives up."""

from typing import NamedTuple

from analysis.digests import digest_of
from analysis.stats.sequential import Boundaries, Outcome
from analysis.studies.comparisons import compare_judgments
from analysis.studies.measures import Row
from analysis.studies.record import Record
from analysis.tables import jsonable
from analysis.tasks import plan_of


class Decision(NamedTuple):
    outcome: Outcome
    judgments: int
    digest: str
    """Of the judgments that it rests on."""
    comparisons: list[Row]
    """Each split's pairs on the main measure. Their `p_nominal` and `p_nominal_holm` meet the thresholds."""


def decide(record: Record, look: int) -> Decision:
    """Apply the study's frozen thresholds to the judgments of its first wave's first `look` parts."""
    task, stimuli = record.task, record.stimuli
    read = stimuli[(stimuli["part"] <= look) & (stimuli.get("wave", 1) == 1)]
    rows = task.judged(record)
    rows = rows[rows["stimulus"].isin(read["stimulus"])]
    main = [each for each in (*task.measures, *task.rated) if each.name == plan_of(record.design).main]
    pairs = [
        {"split": split, "p_nominal": pair["p"], "p_nominal_holm": pair["p_holm"]}
        | {key: pair[key] for key in ("a", "b", "measure", "n", "difference")}
        for split in task.design["splits"]
        for pair in compare_judgments(rows[rows["split"] == split], main, task.design["systems"], task.quorum)
    ]
    p, p_holm = ([pair[key] for pair in pairs] for key in ("p_nominal", "p_nominal_holm"))
    outcome = Boundaries(**record.study["boundaries"]).outcome(look, p, p_holm)
    given = rows[["stimulus", "worker"]].drop_duplicates()
    return Decision(outcome, len(given), digest_of(given), jsonable(pairs))
