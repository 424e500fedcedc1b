"""What was shown, what was asked, and what was made of the answers."""

from collections.abc import Mapping
from typing import Any

from analysis.studies.measures import question_measure, questions_of
from analysis.tables import number
from analysis.writeup.document import Blank, Prose, listed, many, quoted
from analysis.writeup.facts import Facts

Design = Mapping[str, Any]


def purpose(facts: Facts) -> Prose:
    design = facts.design
    names = [
        f"{name} (the dataset's own references)" if name == "human" else name for name in design["systems"]
    ]
    aims = [f"evaluated the referring expressions of {listed(names)}"] if names else []
    if design.get("expressions"):
        aims.append("collected referring expressions from players")
    how = "in a ReferIt game" if facts.is_game else "in a study"
    return [f"We {listed(aims)} {how} on the dataset {design['dataset']}, run with Refstudy."]


def draw(facts: Facts) -> Prose:
    if not (dropped := facts.design.get("dropped")):
        return _drawn(facts)
    barred = f"Before any answer was given, we barred {many(len(dropped), 'target')} from the draw."
    return [*_drawn(facts), barred, Blank("why they were barred")]


def _drawn(facts: Facts) -> Prose:
    design = facts.design
    if facts.is_game:
        found = facts.summary["collection"]
        targets = f"{many(found['targets'], 'target')} from {listed(found['splits'])}"
        return [f"The game had {targets}, taken in a random order (seed {design['seed']})."]
    each = "each of " * (len(design["splits"]) > 1)
    return [
        f"We drew {many(design['targets'], 'target')} at random (seed {design['seed']}) from the usable "
        f"ones of {each}{listed(design['splits'])}, at most {design['targets_per_picture']:,} from a "
        "picture, and used the same targets for every system."
    ]


def sizes(facts: Facts) -> Prose:
    """Targets that count, which fall short of the design until the end."""
    key, parts = "targets" if facts.is_game else "n", []
    for split, results in facts.summary["splits"].items():
        counts = {name: found[key] for name, found in results["systems"].items()}
        least, most = min(counts.values()), max(counts.values())
        parts.append(f"{least:,}{f' to {most:,}' if most > least else ''} in {split}")
    return [f"The number of fully judged targets for each system is {listed(parts)}."] if parts else []


def task(facts: Facts) -> Prose:
    design, person = facts.design, facts.person
    if facts.is_game:
        speaking = "A speaker saw the target marked in its picture, and described it."
        listening = "A listener saw the picture and an expression, and clicked on what it described."
        return [speaking, listening] if design["expressions"] else [listening]
    if design["task"] == "rate-set":
        return [
            f"A {person} saw the picture with the target marked and a set of {design['set_size']} "
            "expressions, said of each whether it was unambiguous, and rated the set's diversity (5 points)."
        ]
    prose: Prose = [
        f"A {person} saw the picture and one expression, and drew a box around what it described, or "
        "said that they could not find it."
    ]
    if questions := [question_measure(each) for each in questions_of(design)]:
        scales = [
            f"{each.title.lower()} ({'yes or no' if each.is_share else f'{len(each.points)} points'}"
            f"{', lower is better' * (each.better == 'low')})"
            for each in questions
        ]
        seen = (
            "With the target then revealed" if design["reveal_target"] else "Without being shown the target"
        )
        prose.append(f"{seen}, they rated {listed(scales)}.")
    return prose


def dealing(facts: Facts) -> Prose:
    design, person = facts.design, facts.person
    if facts.is_game:
        each = f"Each expression of a system was to be judged by {many(design['judgments'], 'listener')}"
        return [f"{each}, who did not know its source."] if design["systems"] else []
    return [
        f"A stimulus counted once judged by {many(design['judgments'], person)}, in assignments "
        f"of up to {design['batch']:,}. Systems were not named, their order was random, and no {person} "
        "met a picture twice."
    ]


def scoring(design: Design) -> str:
    if design["task"] == "game":
        return "Click success is the share of judgments with a click on the target."
    quorum = f"at least {design['quorum']} of {design['judgments']}"
    if design["task"] == "rate-set":
        return f"A set's quality is the number of its expressions that {quorum} judgments found unambiguous."
    hit = (
        f"its intersection over union with the target was at least {design['iou']:g}"
        if design["hit"] == "iou"
        else "it overlapped the target, and no other annotated object had a higher intersection over union"
    )
    return f"A box hit if {hit}; task success is the share of targets on which {quorum} judgments hit."


def statistics(design: Design) -> Prose:
    crowd = "listeners" if design["task"] == "game" else "workers"
    prose: Prose = [f"The 95% intervals allow for the draw of both pictures and {crowd}."]
    if len(design["systems"]) > 1:
        prose.append(
            "Systems were compared on the same targets by a two-sided paired test, with cluster-robust (CR2) "
            f"variances by picture and by {crowd[:-1]}; a difference's interval and p come from one margin."
        )
    if len(design["systems"]) > 2:
        prose.append("Holm's correction, of both, covers the pairs of systems for each measure and split.")
    return prose


def alphas(facts: Facts, measure: str) -> str:
    values = {split: results["alpha"][measure] for split, results in facts.summary["splits"].items()}
    return listed(f"{'undefined' if a is None else number(a)} in {split}" for split, a in values.items())


def collected(facts: Facts) -> Prose:
    if not facts.design.get("expressions"):
        return []
    found, banned = facts.summary["collection"], facts.design["banned"]
    prose: Prose = [
        "A player's expression was verified once a listener found its target, which gave "
        f"{many(found['verified'], 'verified expression')}."
    ]
    return [*prose, f"Speakers could not use {listed(map(quoted, banned))}."] if banned else prose
