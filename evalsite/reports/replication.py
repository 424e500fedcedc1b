"""Writing what another lab needs to open a study, and reading what a replication has from its original."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from analysis import __version__
from analysis.scores.registry import METRICS
from analysis.studies.record import Record
from evalsite.corpus.export import scenes_of
from evalsite.corpus.models import Picture, Reference
from evalsite.corpus.screen_copies import copies_of
from evalsite.reports.collect import Collected
from evalsite.reports.frames import in_order
from evalsite.reports.snapshot import snapshot
from evalsite.reports.stimuli import repeat_slots
from evalsite.studies.models import Stimulus, Study
from evalsite.studies.replication.opening import MARK
from evalsite.studies.replication.package import FORMAT
from evalsite.studies.replication.pictures import digest_in

CARRIED = (
    "Automatic scores are the original study's, since CIDEr's frequencies come from the whole split. "
    "Those that its export lacked are left out, as are those of later waves."
)
Data = dict[str, Any]


def original_of(study: Study) -> Data | None:
    """Say which study this one replicates, if any."""
    return next((origin[MARK] for origin in study.origins.values() if MARK in origin), None)


def with_original(study: Study, data: Collected) -> Collected:
    """Give a replication's record the name of its original, and the automatic scores of that."""
    if not (original := original_of(study)):
        return data
    carried, rows = dict(study.dataset.systems.values_list("name", "carried_scores")), data.record.stimuli
    keys = zip(rows["system"], rows["ref_id"], data.record.portion("wave"), strict=True)
    found = [carried.get(system, {}).get(ref_id, {}) if wave == 1 else {} for system, ref_id, wave in keys]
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
        content = {
            "format": FORMAT,
            "version": __version__,
            "digest": study.digest,
            "design": design,
            "scheme": study.dataset.scheme,
            "notes": study.labelled_notes,
            "origins": {name: origins[name] for name in design["systems"] if origins.get(name)},
            "boundaries": in_order(study.boundaries) or None,
            "erased": first_wave.filter(erased=True).count(),
            "later_waves": study.waves.count(),
            **_targets(study, kept, _scores_in(record)),
            "pictures": _pictures(Picture.objects.filter(pk__in=kept.values("target__picture"))),
        }
    return to_json(content) + b"\n"


def _scores_in(record: Record) -> dict[tuple[str, str], dict[str, float]]:
    """Give the first wave's automatic scores by ref_id and system."""
    rows = record.stimuli[record.portion("wave") == 1]
    return {
        (ref_id, system): {name: n for name, n in zip(METRICS, values, strict=True) if math.isfinite(n)}
        for ref_id, system, *values in rows[["ref_id", "system", *METRICS]].itertuples(index=False)
    }


def _targets(study: Study, stimuli: Any, scores: dict[tuple[str, str], dict[str, float]]) -> Data:
    """List the judged targets with their stimuli, and the practice and checks, each in its frozen order."""
    references = defaultdict(list)
    said = Reference.objects.filter(target__in=stimuli.values("target__source")).order_by("id")
    for ref_id, key, text, raw in said.values_list("target__source_id", "source_id", "text", "raw"):
        references[ref_id].append({"id": key, "text": text, "raw": raw})
    repeated = set(repeat_slots(study).values_list("stimulus__target", flat=True))
    about = ("", "__source__source_id", "__source__object__source_id", "__split", "__part", "__rated")
    rows = stimuli.order_by("id").values_list(
        *(f"target{a}" for a in about), "role", "texts", "systems", "truth"
    )
    judged, known = dict[int, Data](), []
    for key, ref_id, thing, split, part, rated, role, texts, frozen, truth in rows.iterator():
        meant = {"ref_id": ref_id, "object": thing, "split": split, "rated": rated}
        meant["references"] = references[ref_id]
        if role != Stimulus.Role.JUDGED:
            known.append(meant | {"role": role, "texts": texts, "truth": truth})
            continue
        systems, portion = list(map(study.label, frozen)), {"part": part, "repeated": key in repeated}
        own = {name: n for system in systems for name, n in scores.get((ref_id, system), {}).items()}
        target = judged.setdefault(key, meant | portion | {"stimuli": []})
        target["stimuli"].append({"texts": texts, "systems": systems, "scores": own})
    return {"targets": list(judged.values()), "known": known}


def _pictures(pictures: Any) -> list[Data]:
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
