"""What a study, a game and an import each give to be broken down."""

from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from analysis.choices.standings import estimates_in, standings
from analysis.games.record import GameRecord
from analysis.games.systems import judged_rounds
from analysis.imported.record import Imported
from analysis.stats.families import LEVEL
from analysis.studies.cells import distractor_groups
from analysis.studies.comparisons import Family, families_of
from analysis.studies.measures import Measure, by_system
from analysis.studies.ranking import Estimate, estimate_of
from analysis.studies.record import Record
from analysis.studies.subgroups.groups import PREFIX
from analysis.studies.subgroups.results import Sample
from analysis.studies.waves.records import Waves


class Source(NamedTuple):
    targets: pd.DataFrame
    """Every column as text, with a row for each target, indexed as the samples' `ref_id` names it."""
    first: Collection[str]
    """The targets of the first wave."""
    splits: Sequence[str]
    described: list[Sample]
    """Those that give systems' estimates."""
    compared: list[Sample]


def of_study(record: Record) -> Source:
    rows = record.stimuli.drop_duplicates("ref_id").set_index("ref_id")
    area = 100 * rows["target_width"] * rows["target_height"] / (rows["image_width"] * rows["image_height"])
    built_in = {"distractors": distractor_groups(rows), "target_size": area.map("{:.3g}".format)}
    targets = rows.filter(regex=f"^({PREFIX}|category$)").assign(**built_in)
    first, splits = set(record.stimuli["ref_id"][record.portion("wave") == 1]), record.design["splits"]
    if not record.is_extended:
        return Source(targets, first, splits, [own := _sample(record, record.task.judged(record))], [own])
    waves = Waves(record)
    each = [_sample(one, one.task.judged(one))._replace(wave=number) for number, one in waves.records.items()]
    pooled = _sample(waves.pooled, waves.judged_at(waves.firsts.index))
    return Source(targets, first, splits, [*each, pooled], [*each, *_pooled_pairs(waves, splits)])


def _pooled_pairs(waves: Waves, splits: Sequence[str]) -> list[Sample]:
    """Give each pair that rests on several waves. It gets estimates only, as in the study's own report."""
    bases = (waves.basis(pair, splits) for pair in combinations(waves.whole.systems, 2))
    return [
        _sample(waves.record_at(each.places), waves.judged_at(each.places))._replace(has_verdicts=False)
        for each in bases
        if len(each.waves) > 1 and len(each.places)
    ]


def _sample(record: Record, judged: pd.DataFrame) -> Sample:
    task, systems = record.task, record.design["systems"]
    main = task.main

    def family(rows: pd.DataFrame) -> Family:
        return families_of(task.having(rows, main), [main], systems, task.quorum)[0]

    return Sample(judged, lambda rows: task.estimates(rows, main), family, record.stopping)


def of_game(record: GameRecord, measure: Measure, kept: pd.DataFrame) -> Source:
    """Take a game's dataset's columns from `kept`, which is indexed by object id."""
    targets = record.recordings.drop_duplicates("ann_id").set_index("ann_id")[["category"]].join(kept)
    sample = _plain(judged_rounds(record), measure, record.design["systems"])
    return Source(targets.fillna(""), targets.index, list(record.game["splits"]), [sample], [sample])


def of_import(record: Imported, measure: Measure) -> Source:
    """Take an import's splits for its groups, since it keeps no other column."""
    rows = record.frame().dropna(subset=measure.column)
    # Two splits may each have an item of the same name.
    keys = rows.groupby(["split", "item"]).ngroup().astype(str)
    targets = rows[["split"]].groupby(keys).first()
    rows = rows.assign(ref_id=keys, image_id=rows.get("picture", rows["item"]), split="all")
    sample = _plain(rows, measure, sorted(rows["system"].unique()))._replace(
        has_verdicts=not record.had_looks
    )
    return Source(targets, targets.index, ["all"], [sample], [sample] if record.compared else [])


def _plain(rows: pd.DataFrame, measure: Measure, systems: Sequence[str]) -> Sample:
    def estimates(some: pd.DataFrame) -> dict[str, Estimate]:
        if "opponent" in some:
            return estimates_in(standings(some, systems, LEVEL))
        return {
            name: estimate_of(own, measure)
            for name, own in by_system(some, [measure.column], systems).items()
        }

    return Sample(rows, estimates, lambda some: families_of(some, [measure], systems, (1, 1))[0])
