"""The tables that are particular to a `locate` study."""

import pandas as pd

from analysis.studies.common_tables import CROWD_NOTE, bounds, each_system, median
from analysis.studies.measures import Measure, Row, Splits
from analysis.tables import MISSING, Table, number, percent, span
from analysis.tasks import Design
from analysis.tasks.search.tables import estimate_cells, estimate_header


def success_keys(first: Measure) -> dict[str, str]:
    """Name the columns for task success, or with one judgment for accuracy, each with its key in the JSON."""
    return {"n": "n", "successes" if first.votes else "hits": "successes", first.name: "task_success"}


def _hit_rule(design: Design) -> str:
    if design["hit"] == "iou":
        return f"A box hits if its IoU with the target is at least {design['iou']:g}."
    return "A box hits if it overlaps the target, and no other object has a higher IoU with it."


def results_table(splits: Splits, design: Design, first: Measure, questions: list[Measure]) -> Table:
    questions = sorted(questions, key=lambda question: not question.is_share)
    rates_some = bool(questions) and design.get("rated_share", 1) < 1
    data, shown = [], []
    for split, system, found in each_system(splits):
        numbers, cells = estimate_cells(found, first, success_keys(first))
        if rates_some:
            rating = found["ratings"][questions[0].name]
            numbers["n_rated"] = rating.get("asked", rating["n"]) // design["judgments"]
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
        *estimate_header(first),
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
    if any(each.is_share and each.points[-1] != "Yes" for each in questions):
        notes.append("Marked words show their mean share of a description.")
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
        if "ambiguous" in found:
            data[-1] |= {"ambiguous": found["ambiguous"]} | bounds("ambiguous", found["ambiguous_interval"])
            shown[-1]["Ambiguous"] = percent(found["ambiguous"])
            shown[-1]["Ambiguous interval"] = span(*found["ambiguous_interval"], share=True)
    notes = [
        f"n counts judgments, and accuracy is the share that hit. {_hit_rule(design)}",
        f'"I can\'t find it" is a miss. Intervals {CROWD_NOTE}.',
    ]
    if design.get("several_fit"):
        notes.append('"Several fit" is a miss too. It counts as ambiguous, and not as not found.')
    return Table("accuracy", "Accuracy per judgment", pd.DataFrame(data), pd.DataFrame(shown), 2, notes)
