"""The tables that are particular to a `locate` study."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis.studies.common_tables import CROWD_NOTE, bounds, each_system, median
from analysis.studies.measures import Measure, Splits
from analysis.tables import MISSING, Table, number, percent, span


def _hit_rule(design: Mapping[str, Any]) -> str:
    if design["hit"] == "iou":
        return f"A box hits if its IoU with the target is at least {design['iou']:g}."
    return "A box hits if it overlaps the target, and no other object has a higher IoU with it."


def results_table(splits: Splits, design: Mapping[str, Any], questions: list[Measure]) -> Table:
    questions = sorted(questions, key=lambda question: not question.is_share)
    data, shown = [], []
    for split, system, found in each_system(splits):
        numbers = {"split": split, "system": system} | {
            k: found[k] for k in ("n", "successes", "task_success")
        }
        numbers |= bounds("task_success", found["interval"])
        cells = [split, system, str(found["n"]), percent(found["task_success"])]
        cells.append(span(*found["interval"], share=True))
        for question in questions:
            rating = found["ratings"][question.name]
            kept = ("mean",) if question.is_share else ("median", "mean", "sd")
            numbers |= {f"{question.name}_{key}": rating[key] for key in kept}
            cells.append(percent(rating["mean"]) if question.is_share else _as_in_the_paper(rating))
        data.append(numbers)
        shown.append(cells)
    header = [
        "Split",
        "System",
        "n",
        "Task success",
        "95% interval",
        *(question.label for question in questions),
    ]
    notes = [
        f"n counts targets. One is a success if at least {design['quorum']} of its {design['judgments']} "
        f"workers hit it. {_hit_rule(design)}",
        f"The 95% intervals {CROWD_NOTE}.",
    ]
    if questions:
        notes.append("Scales show median (mean, SD) over judgments, and yes/no questions the share of yes.")
    title = f"Human evaluation on {design['dataset']}"
    return Table("results", title, pd.DataFrame(data), pd.DataFrame(shown, columns=header), 2, notes)


def _as_in_the_paper(rating: Mapping[str, Any]) -> str:
    if not rating["n"]:
        return MISSING
    return f"{median(rating['median'])} ({number(rating['mean'])}, {number(rating['sd'])})"


def locating_table(splits: Splits, design: Mapping[str, Any]) -> Table:
    data, shown = [], []
    for split, system, found in each_system(splits):
        data.append(
            {"split": split, "system": system}
            | {key: found[key] for key in ("judgments", "workers", "accuracy")}
            | bounds("accuracy", found["accuracy_interval"])
            | {key: found[key] for key in ("not_found", "seconds_to_locate")}
        )
        shown.append(
            {"Split": split, "System": system, "n": str(found["judgments"]), "Workers": str(found["workers"])}
            | {"Accuracy": percent(found["accuracy"])}
            | {"95% interval": span(*found["accuracy_interval"], share=True)}
            | {
                "Not found": percent(found["not_found"]),
                "Median seconds": number(found["seconds_to_locate"], 1),
            }
        )
    notes = [
        f"n counts judgments, and accuracy is the share that hit. {_hit_rule(design)}",
        f'"I can\'t find it" is a miss. Intervals {CROWD_NOTE}.',
    ]
    return Table("accuracy", "Accuracy per judgment", pd.DataFrame(data), pd.DataFrame(shown), 2, notes)


def breakdown_table(splits: Splits, name: str, heading: str) -> Table:
    rows = [(split, found) for split, results in splits.items() for found in results[name]]
    plain = ["group", "system", "n", "successes", "task_success"]
    data = pd.DataFrame(
        [{"split": split} | found | bounds("task_success", found["interval"]) for split, found in rows],
        columns=["split", *plain, "task_success_low", "task_success_high"],
    )
    shown = pd.DataFrame(
        [
            [
                split,
                found["group"],
                found["system"],
                str(found["n"]),
                percent(found["task_success"]),
                span(*found["interval"], share=True),
            ]
            for split, found in rows
        ],
        columns=["Split", heading, "System", "n", "Task success", "95% interval"],
    )
    notes = [f"n counts targets. Intervals {CROWD_NOTE}, and need at least two pictures."]
    return Table(name, f"Task success by {heading.lower()}", data, shown, 3, notes)
