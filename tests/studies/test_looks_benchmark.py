"""The benchmark of looks deals and decides without a database. It must do both as the site does."""

import pytest

from analysis.stats.sequential import boundaries
from benchmarks.sequential_studies import Target, followed, lay_out
from evalsite.crowd import lifecycle
from evalsite.studies.models import Study, Trial
from tests import samples
from tests.crowd import add_system, design
from tests.sequential import SEQUENTIAL, import_many, work_directly


def is_found(ref_id, by_alpha):
    return int(ref_id) % 7 != 0 if by_alpha else int(ref_id) % 5 < 2


def test_the_benchmark_deals_and_decides_as_the_site_does(db, tmp_path):
    import_many(tmp_path)
    copies = [(ref, f"{'a' if ref % 9 else 'that'} {samples.colour_of(ref)} thing") for ref in range(96)]
    add_system(tmp_path, "gamma", copies)
    keys = {"systems": ["alpha", "gamma"], "targets": 80, "targets_per_picture": 2, "looks": 4, "batch": 7}
    plan = lifecycle.save_draft(design(**SEQUENTIAL | keys))
    study = lifecycle.open_subject(plan.design.name)
    while Study.objects.get(pk=study.pk).state == Study.State.OPEN and study.looks.count() < 4:
        work_directly(
            study, hits=lambda each: is_found(each.target.source.source_id, "alpha" in each.systems)
        )

    targets = [Target(*each.target[:4], len(each.stimuli) == 1) for each in plan.drawn]
    rows, names = lay_out(plan.design, targets), {each.id: each.ref_id for each in targets}
    hits = [is_found(names[row.ref_id], row.system == "0" or row.is_shared) for row in rows.itertuples()]
    (ending,) = followed(rows, rows.assign(hit=hits)[["hit"]].to_numpy(float).T, boundaries(4))

    look = study.looks.order_by("number").last()
    assert (ending.look, ending.outcome) == (look.number, look.outcome)
    assert ending.gap == pytest.approx(look.comparisons[0]["difference"])
    trials = Trial.objects.values_list("worker__number", "stimulus__target__source", "stimulus__systems")
    on_site = {(worker, target, system) for worker, target, systems in trials for system in systems}
    begun = rows[rows["hand"] <= rows["hand"][rows["part"] <= look.number].max()]
    assert on_site == {(r.worker + 1, r.ref_id, keys["systems"][int(r.system)]) for r in begun.itertuples()}
    assert 1 < look.number < 4, "it should both go on and stop"
    assert begun["is_shared"].any()
    assert begun["part"].max() > look.number, "a hand should be topped up from the next part"
