"""What was shown, what was asked, and what was made of the answers."""

from analysis.tables import number
from analysis.writeup.document import Blank, Prose, listed, many
from analysis.writeup.facts import Facts


def purpose(facts: Facts) -> Prose:
    design = facts.design
    names = [
        f"{name} (the dataset's own references)" if name == "human" else name for name in design["systems"]
    ]
    aims = [f"evaluated the referring expressions of {listed(names)}"] if names else []
    aims += facts.wording.further_aims()
    return [
        f"We {listed(aims)} in {facts.wording.setting} on the dataset {design['dataset']}, run with Refstudy."
    ]


def draw(facts: Facts) -> Prose:
    drawn = facts.wording.draw(facts.summary)
    if not (dropped := facts.design.get("dropped")):
        return [drawn]
    barred = f"Before any answer was given, we barred {many(len(dropped), 'target')} from the draw."
    return [drawn, barred, Blank("why they were barred")]


def sizes(facts: Facts) -> Prose:
    """Give the number of targets that count, which falls short of the design until the end."""
    key, parts = facts.wording.targets, []
    for split, results in facts.summary["splits"].items():
        counts = {name: found[key] for name, found in results["systems"].items()}
        least, most = min(counts.values()), max(counts.values())
        parts.append(f"{least:,}{f' to {most:,}' if most > least else ''} in {split}")
    return [f"The number of fully judged targets for each system is {listed(parts)}."] if parts else []


def statistics(facts: Facts) -> Prose:
    design, judge = facts.design, facts.wording.judge
    prose: Prose = [f"The 95% intervals allow for the draw of both pictures and {judge}s."]
    if len(design["systems"]) > 1:
        prose.append(
            "Systems were compared on the same targets by a two-sided paired test, with cluster-robust (CR2) "
            f"variances by picture and by {judge}; a difference's interval and p come from one margin."
        )
    if len(design["systems"]) > 2:
        prose.append("Holm's correction, of both, covers the pairs of systems for each measure and split.")
    return prose


def alphas(facts: Facts, measure: str) -> str:
    values = {split: results["alpha"][measure] for split, results in facts.summary["splits"].items()}
    return listed(f"{'undefined' if a is None else number(a)} in {split}" for split, a in values.items())
