"""Section 4 of the datasheet, which is filled in once for each thing that was measured."""

from analysis.tasks import results_of
from analysis.writeup import protocol
from analysis.writeup.document import Answers, Blank, Section, listed, quoted, section_of
from analysis.writeup.facts import Facts
from analysis.writeup.task import Criterion


def criteria_of(facts: Facts) -> list[Criterion]:
    questions, doing = results_of(facts.design).questions, "They answer the question."
    asked = [Criterion(q.title, q.scoring, q.name, q.text, tuple(q.points), doing) for q in questions]
    return facts.wording.criteria() + asked


def criterion_section(facts: Facts, criterion: Criterion) -> Section:
    points = criterion.points
    rated, none = bool(criterion.question), "Not applicable: nothing is rated."
    agreement = "Agreement was not computed."
    if criterion.alpha:
        agreement = (
            f"Krippendorff's alpha between {facts.person}s is {protocol.alphas(facts, criterion.alpha)}. "
            "Nobody judged a stimulus twice, so there is no figure within one person."
        )
    prompt = f"It reads {quoted(criterion.question)}" if rated else Blank("the prompt on the screen")
    form = Blank("such as agreement with a statement") if rated else "Performance at a task."
    about = Blank("form, content or both") if rated else "Both."
    named = Blank("any name in the wording of 3.2.4 or 4.3.7")
    doing = "Not applicable." if points else criterion.doing
    answers: Answers = {
        "4.1.1": ("Is it correctness, goodness or a feature?", [Blank("the kind of quality")]),
        "4.1.2": ("Is it about form, content or both?", [about]),
        "4.1.3": ("What is an output judged against?", [Blank("itself, the input, or something outside")]),
        "4.2.1": ("Objective or subjective?", ["Subjective." if rated else "Objective."]),
        "4.2.2": ("Absolute or relative?", ["Absolute: one system's output is shown at a time."]),
        "4.2.3": ("Intrinsic or extrinsic?", ["Intrinsic." if rated else "Extrinsic."]),
        "4.3.1": ("Under what name do evaluators know it?", [named]),
        "4.3.2": ("How is it explained to them?", ["See the wording in 3.2.4 and 4.3.7."]),
        "4.3.3": ("How many points has the scale?", [f"It has {len(points)}." if points else none]),
        "4.3.4": ("Which are they?", [f"In order, {listed(map(quoted, points))}." if points else none]),
        "4.3.5": ("How is the scale shown?", ["As options, of which one is chosen." if points else none]),
        "4.3.6": ("Without a scale, what do evaluators do?", [doing]),
        "4.3.7": ("What exactly are they asked?", [prompt]),
        "4.3.8": ("What kind of response is it?", [form]),
        "4.3.9": ("How do responses become a score?", [criterion.scoring]),
        "4.3.10": ("How are differences sized and tested?", protocol.statistics(facts)),
        "4.3.11": ("How well do evaluators agree?", [agreement]),
    }
    return section_of(f"4. Criterion: {criterion.title}", answers)
