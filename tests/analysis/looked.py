"""Records of made-up `locate` studies, with or without looks and shares."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.scores.registry import METRICS
from analysis.stats.sequential import boundaries
from analysis.studies import build_report
from analysis.studies.looks import decide
from analysis.studies.record import Record
from analysis.writeup.build import write_up
from analysis.writeup.facts import Facts
from analysis.writeup.formats import to_markdown

CLEAR = {"name": "clear", "text": "It is clear.", "scale": list("abcde"), "better": "high"}
DESIGN = {
    **{"name": "made", "task": "locate", "dataset": "shapes", "splits": ["test"], "targets": 200},
    **{"targets_per_picture": 1, "judgments": 1, "quorum": 1, "seed": 1, "batch": 20, "hit": "iou"},
    **{"iou": 0.5, "assignments_per_worker": 1, "lease_minutes": 30, "instructions": "Look."},
    **{"consent": "Agree.", "reveal_target": True, "questions": [CLEAR]},
}


def record_of(rates, seed=0, **keys):
    """Make a fully judged study, where each system is hit at its rate. A share is every fourth target."""
    design, random = DESIGN | {"systems": list(rates)} | keys, np.random.default_rng(seed)
    target = np.repeat(np.arange(design["targets"]), len(rates))
    stimuli = pd.DataFrame({"stimulus": np.arange(len(target)) + 1, "system": [*rates] * design["targets"]})
    stimuli = stimuli.assign(ref_id=target.astype(str), image_id=target.astype(str), split="test")
    stimuli = stimuli.assign(text="it", category="cube", same_type_distractors=1, image_width=100)
    stimuli = stimuli.assign(image_height=100, **dict.fromkeys(METRICS, np.nan))
    stimuli["cider"] = random.random(len(target))
    facts = {"design": design, "digest": "abc", "state": "open", "simulated": False, "uncounted": {}}
    if "looks" in design:
        stimuli["part"] = 1 + target * design["looks"] // design["targets"]
        facts |= {"boundaries": boundaries(design["looks"])._asdict(), "decisions": []}
    if "rated_share" in design:
        stimuli["rated"] = target % 4 == 0
    if "repeated_share" in design:
        stimuli["repeated"] = target % 4 == 0
    judgments = _judgments(stimuli, design, rates, random)
    return Record(facts | {"notes": [], "score_notes": []}, stimuli, judgments)


def _judgments(stimuli, design, rates, random):
    rows = stimuli.loc[stimuli.index.repeat(design["judgments"] + stimuli.get("repeated", 0))]
    rows = rows.reset_index(drop=True)
    chance = rows["system"].map(rates)
    found = rows[["stimulus", "split", "ref_id", "image_id"]].assign(
        systems=rows["system"],
        worker=[f"w{n % 97:04}" for n in range(len(rows))],
        iou=(random.random(len(rows)) < chance) * 0.9,
        best_other_iou=0.1,
        rating_clear=pd.array(1 + random.binomial(4, chance), dtype="Int64"),
        **dict.fromkeys(["box_x", "box_y", "box_width", "box_height", "seconds_to_locate"], 3.0),
    )
    if "rated" in rows:
        found["rating_clear"] = found["rating_clear"].where(rows["rated"])
    return found.assign(repeat=rows["stimulus"].duplicated()) if "repeated" in rows else found


def decided(record):
    """Store each look's decision, until the rule ends the study."""
    stored = []
    while not stored or stored[-1]["outcome"] == "continue":
        stored.append({"look": len(stored) + 1} | decide(record, len(stored) + 1)._asdict())
    return replace(record, study=record.study | {"decisions": stored})


def extended(record, later, first_target=0):
    """Add `later` as a wave with its own crowd. From target 0, it returns to the earlier targets."""
    added, last = record.study.get("waves", []), record.stimuli["stimulus"].max()
    number, systems = len(added) + 2, later.design["systems"]

    def moved(rows):
        ids = (rows["ref_id"].astype(int) + first_target).astype(str)
        return rows.assign(stimulus=rows["stimulus"] + last, ref_id=ids, image_id=ids)

    wave = {"wave": number, "targets": later.design["targets"] * bool(first_target), "digest": f"d{number}"}
    wave |= {"systems": [name for name in systems if name not in record.systems], "notes": []}
    wave["against"] = [name for name in systems if name in record.systems]
    facts = {"waves": [*added, wave], "ended_waves": [], "uncounted_by_wave": [{"unconfirmed": 0}] * number}
    own = moved(later.stimuli).assign(wave=number, **{"part": 1} if "part" in record.stimuli else {})
    stimuli = pd.concat([record.stimuli.assign(wave=record.portion("wave")), own], ignore_index=True)
    judgments = moved(later.judgments).assign(worker=later.judgments["worker"] + str(number))
    return Record(record.study | facts, stimuli, pd.concat([record.judgments, judgments], ignore_index=True))


def written(record):
    nobody = dict.fromkeys(["excluded", "erased", "withdrew", "withdrew_excluded", "silent"], 0)
    facts = Facts(record.design, build_report(record).summary, 8, 8, **nobody, rules=[], postings=[])
    return to_markdown(write_up(facts))
