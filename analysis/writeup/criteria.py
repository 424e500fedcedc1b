"""Section 4 of the datasheet, which is filled in once for each thing that was measured."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from analysis.studies.measures import question_measure, questions_of
from analysis.writeup import protocol
from analysis.writeup.document import Blank, Entry, Prose, Section, listed, quoted
from analysis.writeup.facts import Facts


class Criterion(NamedTuple):
    title: str
    scoring: str
    alpha: str = ""
    """The measure whose agreement the report gives, if any."""
    question: str = ""
    points: tuple[str, ...] = ()
    recorded: str = ""
    """What a task leaves behind, where nothing is rated."""


def criteria_of(design: Mapping[str, Any]) -> list[Criterion]:
    scoring = protocol.scoring(design)
    if design["task"] == "game":
        time = "The median time from showing the expression to a click, right or wrong."
        return [
            Criterion("Click success", scoring, recorded="where they click is recorded"),
            Criterion("Time to click", time, recorded="the server times the click"),
        ] * bool(design["systems"])
    if design["task"] == "rate-set":
        question = design["unambiguous_question"]
        main = Criterion("Quality", scoring, alpha="unambiguous", question=question, points=("No", "Yes"))
    else:
        main = Criterion("Task success", scoring, alpha="accuracy", recorded="their box is recorded")
    return [main, *map(_rated, questions_of(design))]


def _rated(question: Mapping[str, Any]) -> Criterion:
    measure = question_measure(question)
    scoring = f"The median, mean and SD over judgments, with the points numbered 1 to {measure.scale[1]}."
    if measure.is_share:
        scoring = "The share of judgments that answer yes."
    scoring += " Lower is better." * (measure.better == "low")
    return Criterion(measure.title, scoring, measure.name, question["text"], tuple(measure.points))


def criterion_section(facts: Facts, criterion: Criterion) -> Section:
    points, design = criterion.points, facts.design
    rated, none = bool(points), "Not applicable: nothing is rated."
    agreement = "Agreement was not computed."
    if criterion.alpha:
        agreement = (
            f"Krippendorff's alpha between {facts.person}s is {protocol.alphas(facts, criterion.alpha)}. "
            "Nobody judged a stimulus twice, so there is no figure within one person."
        )
    asked: Prose = (
        [f"It reads {quoted(criterion.question)}"] if rated else [Blank("the prompt on the screen")]
    )
    form: Prose = [Blank("such as agreement with a statement")] if rated else ["Performance at a task."]
    answers: list[tuple[str, str, Prose]] = [
        ("4.1.1", "Is it correctness, goodness or a feature?", [Blank("the kind of quality")]),
        (
            "4.1.2",
            "Is it about form, content or both?",
            [Blank("form, content or both") if rated else "Both."],
        ),
        ("4.1.3", "What is an output judged against?", [Blank("itself, the input, or something outside")]),
        ("4.2.1", "Objective or subjective?", ["Subjective." if rated else "Objective."]),
        ("4.2.2", "Absolute or relative?", ["Absolute: one system's output is shown at a time."]),
        ("4.2.3", "Intrinsic or extrinsic?", ["Intrinsic." if rated else "Extrinsic."]),
        (
            "4.3.1",
            "Under what name do evaluators know it?",
            [Blank("any name in the wording of 3.2.4 or 4.3.7")],
        ),
        ("4.3.2", "How is it explained to them?", ["See the wording in 3.2.4 and 4.3.7."]),
        ("4.3.3", "How many points has the scale?", [f"It has {len(points)}." if rated else none]),
        ("4.3.4", "Which are they?", [f"In order, {listed(map(quoted, points))}." if rated else none]),
        ("4.3.5", "How is the scale shown?", ["As options, of which one is chosen." if rated else none]),
        (
            "4.3.6",
            "Without a scale, what do evaluators do?",
            [
                "Not applicable."
                if rated
                else f"They look for the described object, and {criterion.recorded}."
            ],
        ),
        ("4.3.7", "What exactly are they asked?", asked),
        ("4.3.8", "What kind of response is it?", form),
        ("4.3.9", "How do responses become a score?", [criterion.scoring]),
        ("4.3.10", "How are differences sized and tested?", protocol.statistics(design)),
        ("4.3.11", "How well do evaluators agree?", [agreement]),
    ]
    return Section(f"4. Criterion: {criterion.title}", [Entry(*each) for each in answers])
