"""The tables that are particular to a `locate` study."""

import pandas as pd

from analysis.studies.common_tables import CROWD_NOTE, bounds, each_system, median
from analysis.studies.measures import Measure, Row, Splits
from analysis.tables import MISSING, Table, number, percent, span
from analysis.tasks import Design


def _keys(first: Measure) -> list[str]:
    return [
        "n",
        "successes" if first.votes else "hits",
        first.name,
        f"{first.name}_low",
        f"{first.name}_high",
    ]


def _header(first: Measure) -> list[str]:
    return ["n", first.title, "95% interval"]


def _success(found: Row, first: Measure) -> tuple[Row, list[str]]:
    """Give task success, or with one judgment accuracy, as numbers for `_keys` and cells for `_header`."""
    n, share, interval = found["n"], found["task_success"], found["interval"]
    numbers = dict(zip(_keys(first), (n, found["successes"], share, *interval), strict=True))
    return numbers, [str(n), percent(share), span(*interval, share=True)]


def _hit_rule(design: Design) -> str:
    if design["hit"] == "iou":
        return f"A box hits if its IoU with the target is at least {design['iou']:g}."
    return "A box hits if it overlaps the target, and no other object has a higher IoU with it."


def results_table(splits: Splits, design: Design, first: Measure, questions: list[Measure]) -> Table:
    questions = sorted(questions, key=lambda question: not question.is_share)
    rates_some = bool(questions) and design.get("rated_share", 1) < 1
    data, shown = [], []
    for split, system, found in each_system(splits):
        numbers, cells = _success(found, first)
        if rates_some:
            numbers["n_rated"] = found["ratings"][questions[0].name]["n"] // design["judgments"]
            cells.append(str(numbers["n_rated"]))
        for question in questions:
            rating = found["ratings"][question.name]
            kept = ("mean",) if question.is_share else ("median", "mean", "sd")
            numbers |= {f"{question.name}_{key}": rating[key] for key in kept}
            cells.append(percent(rating["mean"]) if question.is_share else _as_in_the_paper(rating))
        data.append({"split": split, "system": system} | numbers)
        shown.append([split, system, *cells])
    header = [
        "Split",
        "System",
        *_header(first),
        *["n rated"] * rates_some,
        *(each.label for each in questions),
    ]
    rule = f"One is a success if at least {design['quorum']} of its {design['judgments']} workers hit it."
    notes = [
        f"n counts targets. {rule if first.votes else 'Accuracy is the share that their one worker hit.'} "
        + _hit_rule(design),
        f"The 95% intervals {CROWD_NOTE}.",
    ]
    if questions:
        notes.append("Scales show median (mean, SD) over judgments, and yes/no questions the share of yes.")
    title = f"Human evaluation on {design['dataset']}"
    return Table("results", title, pd.DataFrame(data), pd.DataFrame(shown, columns=header), 2, notes)


def _as_in_the_paper(rating: Row) -> str:
    if not rating["n"]:
        return MISSING
    return f"{median(rating['median'])} ({number(rating['mean'])}, {number(rating['sd'])})"


def locating_table(splits: Splits, design: Design) -> Table:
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
            | {"Not found": percent(found["not_found"])}
            | {"Median seconds": number(found["seconds_to_locate"], 1)}
        )
    notes = [
        f"n counts judgments, and accuracy is the share that hit. {_hit_rule(design)}",
        f'"I can\'t find it" is a miss. Intervals {CROWD_NOTE}.',
    ]
    return Table("accuracy", "Accuracy per judgment", pd.DataFrame(data), pd.DataFrame(shown), 2, notes)


def breakdown_table(splits: Splits, first: Measure, name: str, heading: str) -> Table:
    data, shown = [], []
    for split, results in splits.items():
        for found in results[name]:
            numbers, cells = _success(found, first)
            data.append([split, found["group"], found["system"], *numbers.values()])
            shown.append([split, found["group"], found["system"], *cells])
    frame = pd.DataFrame(data, columns=["split", "group", "system", *_keys(first)])
    printed = pd.DataFrame(shown, columns=["Split", heading, "System", *_header(first)])
    notes = [f"n counts targets. Intervals {CROWD_NOTE}, and need at least two pictures."]
    return Table(name, f"{first.title} by {heading.lower()}", frame, printed, 3, notes)
