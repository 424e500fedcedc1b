"""Writing what another lab needs to open a study, and reading what a replication has from its original."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet
from pydantic_core import to_json

from analysis import __version__
from analysis.scores.registry import METRICS
from analysis.studies.record import Record
from evalsite.corpus.export import scenes_of
from evalsite.corpus.models import Picture, Reference, Target
from evalsite.corpus.screen_copies import copies_of
from evalsite.reports.collect import Collected
from evalsite.reports.frames import in_order
from evalsite.reports.snapshot import snapshot
from evalsite.reports.stimuli import repeat_slots
from evalsite.studies.models import Stimulus, Study
from evalsite.studies.replication.opening import MARK
from evalsite.studies.replication.package import FORMAT
from evalsite.studies.replication.pictures import digest_in
from evalsite.studies.sides import sides_of

CARRIED = (
    "Automatic scores are the original study's, since CIDEr's frequencies come from the whole split. "
    "Those that its export lacked are left out, as are those of later waves."
)
Data = dict[str, Any]
Scores = dict[tuple[str, str], dict[str, float]]


def original_of(study: Study) -> Data | None:
    """Say which study this one replicates, if any."""
    return next((origin[MARK] for origin in study.origins.values() if MARK in origin), None)


def with_original(study: Study, data: Collected) -> Collected:
    """Give a replication's record the name of its original, and the automatic scores of that."""
    if not (original := original_of(study)):
        return data
    carried, rows = dict(study.dataset.systems.values_list("name", "carried_scores")), data.record.stimuli
    keys = zip(rows["system"], rows["ref_id"], data.record.portion("wave"), strict=True)
    found: list[Data] = [
        carried.get(system, {}).get(ref_id, {}) if wave == 1 else {} for system, ref_id, wave in keys
    ]
    rows = rows.assign(**{metric: [each.get(metric, math.nan) for each in found] for metric in METRICS})
    facts = data.record.study | {"replicates": in_order(original), "score_notes": [CARRIED]}
    return data._replace(record=replace(data.record, study=facts, stimuli=rows))


def package_of(study: Study, record: Record) -> bytes:
    """Write replication.json, as `evalsite.studies.replication.package.Package` describes it."""
    first_wave = Stimulus.objects.filter(target__study=study, target__wave=1)
    origins = {name: each.get("original", each) for name, each in record.study["origins"].items()}
    design = record.study["design"]
    with snapshot():
        kept = first_wave.filter(erased=False)
        pictures = Picture.objects.filter(pk__in=kept.values("target__picture"))
        content = {
            "format": FORMAT,
            "version": __version__,
            "digest": study.digest,
            "simulated": study.simulated,
            "design": design,
            "scheme": study.dataset.scheme,
            "notes": study.labelled_notes,
            "origins": {name: origins[name] for name in design["systems"] if origins.get(name)},
            "boundaries": in_order(study.boundaries) or None,
            "erased": first_wave.filter(erased=True).count(),
            "later_waves": study.waves.count(),
            **_targets(study, kept, _meant_in(pictures), _scores_in(record)),
            "pictures": _pictures(pictures),
        }
    return to_json(content) + b"\n"


def _scores_in(record: Record) -> Scores:
    """Give the first wave's automatic scores by ref_id and system."""
    rows = record.stimuli[record.portion("wave") == 1]
    return {
        (ref_id, system): {name: n for name, n in zip(METRICS, values, strict=True) if math.isfinite(n)}
        for ref_id, system, *values in rows[["ref_id", "system", *METRICS]].itertuples(index=False)
    }


def _meant_in(pictures: QuerySet[Picture]) -> dict[int, Data]:
    """Give all the dataset's targets in these pictures, with their references, by primary key."""
    targets = Target.objects.filter(object__picture__in=pictures)
    rows = targets.order_by("id").values_list("pk", "source_id", "object__source_id", "split", "columns")
    meant: dict[int, Data] = {
        key: {"ref_id": ref_id, "object": thing, "split": split, "references": []}
        | ({"columns": in_order(columns)} if columns else {})
        for key, ref_id, thing, split, columns in rows
    }
    said = Reference.objects.filter(target__in=targets).order_by("id")
    for target, key, text, raw in said.values_list("target", "source_id", "text", "raw"):
        meant[target]["references"].append({"id": key, "text": text, "raw": raw})
    return meant


def _targets(study: Study, stimuli: QuerySet[Stimulus], meant: dict[int, Data], scores: Scores) -> Data:
    """List the judged targets with their stimuli, and the practice and checks, each in its frozen order."""
    repeated = set(repeat_slots(study).values_list("stimulus", flat=True))
    rows = stimuli.order_by("id").values_list(
        "pk", "target__source", "target__part", "target__rated", "role", "texts", "systems", "truth"
    )
    judged, known = dict[int, Data](), dict[int, Data]()
    for pk, key, part, rated, role, texts, frozen, truth in rows.iterator():
        if role != Stimulus.Role.JUDGED:
            known[key] = meant[key] | {"role": role, "texts": texts, "truth": truth, "rated": rated}
            continue
        portion = {"part": part, "rated": rated, "repeated": False}
        target = judged.setdefault(key, meant[key] | portion | {"stimuli": []})
        target["repeated"] |= pk in repeated
        # Texts that stand side by side are listed singly, and paired again at opening.
        for side in sides_of(texts, frozen):
            systems, ref_id = list(map(study.label, side.systems)), target["ref_id"]
            own = {name: n for system in systems for name, n in scores.get((ref_id, system), {}).items()}
            if all(each["systems"] != systems for each in target["stimuli"]):
                target["stimuli"].append({"texts": list(side.texts), "systems": systems, "scores": own})
    others = [each for key, each in meant.items() if key not in judged and key not in known]
    return {"targets": list(judged.values()), "known": list(known.values()), "neighbours": others}


def _pictures(pictures: QuerySet[Picture]) -> list[Data]:
    shown, objects = scenes_of(pictures)
    things = defaultdict(list)
    for each in objects:
        about = {"id": each.id, "category": each.category, "box": each.box}
        things[each.picture_id].append(about | {"crowd": each.crowd, "mask": each.mask})
    copies = copies_of(pictures.order_by("id").values_list("pk", flat=True)).values()
    return [
        picture._asdict()
        | {"sha256": digest_in(copy.original), "least_side": copy.least_side, "objects": things[picture.id]}
        for picture, copy in zip(shown, copies, strict=True)
    ]
