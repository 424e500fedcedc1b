"""What the questionnaire at the end of a study says of who the evaluators were."""

from collections.abc import Mapping
from typing import Any

from analysis.studies.questionnaire import RULE, label_of
from analysis.writeup.document import Blank, Prose, many, quoted
from analysis.writeup.facts import Facts


def is_asked(facts: Facts) -> bool:
    return bool(facts.design.get("questionnaire") or facts.design.get("comment"))


def evaluators(facts: Facts, unknown: str) -> Prose:
    """Give the counts for each question. Without a questionnaire, leave a blank with the hint `unknown`."""
    if not (questions := facts.design.get("questionnaire")):
        return [Blank(unknown)]
    number = many(len(questions), "optional question")
    asked = f"After their first assignment, {facts.person}s were asked {number}."
    if not (counts := facts.summary.get("questionnaire")):
        return [asked, Blank("the counts of their answers, which appear here once the study is closed")]
    return [
        asked,
        f"The counts cover {many(counts['workers'], facts.person)} whose work counts, who were asked and who "
        "did not withdraw.",
        *map(_answers_to, counts["questions"]),
        RULE,
    ]


def _answers_to(question: Mapping[str, Any]) -> str:
    text = quoted(question["text"])
    if question["counts"] is None:
        return f"Answers to {text} are free text, and are not published."
    if not (shown := [each for each in question["counts"] if each["workers"] is not None]):
        return f"The counts for {text} are hidden."
    hidden = " Its other counts are hidden." * (len(shown) < len(question["counts"]))
    counts = "; ".join(f"{' '.join(label_of(each).split())}: {each['workers']:,}" for each in shown)
    return f"Answers to {text} were {counts}.{hidden}"


def comments(facts: Facts) -> Prose:
    said = f"After their first assignment, {facts.person}s could leave a comment for the researchers."
    return [said] if facts.design.get("comment") else []


def protection(facts: Facts) -> Prose:
    said = (
        "A further paragraph said that the closing questionnaire is optional, that choices in it are "
        "published only as counts, that only researchers read its free text, and that withdrawing erases it."
    )
    return [said] if is_asked(facts) else []
