"""Putting the methods paragraph and the datasheet together."""

from analysis.tasks import results_of
from analysis.writeup import origins, people, protocol, questionnaire
from analysis.writeup.datasheet import CREDIT, criteria_of, datasheet
from analysis.writeup.document import Blank, Prose, WriteUp
from analysis.writeup.facts import Facts

REHEARSAL = "REHEARSAL: a posting was made to a stand-in or a sandbox, where no real money moves."


def write_up(facts: Facts) -> WriteUp:
    warnings = [*facts.summary["warnings"], *[REHEARSAL] * any(each.rehearsal for each in facts.postings)]
    return WriteUp(warnings, _methods(facts), CREDIT, datasheet(facts), facts.summary["signature"])


def _methods(facts: Facts) -> Prose:
    return [
        *protocol.purpose(facts),
        *origins.speakers(facts.origins),
        *protocol.draw(facts),
        *facts.wording.procedure(facts.person),
        *facts.wording.collected(facts.summary),
        *facts.wording.dealing(facts.person),
        *protocol.sizes(facts),
        *people.recruiting(facts),
        *people.numbers(facts),
        *people.pay(facts),
        *people.practice(facts),
        *people.screening(facts),
        *_analysis(facts),
        Blank("ethics approval"),
        *questionnaire.evaluators(facts, "the participants' demographics"),
    ]


def _analysis(facts: Facts) -> Prose:
    if not (criteria := criteria_of(facts)):
        return []
    first, prose = criteria[0], Prose()
    if "measure" in facts.design or facts.summary.get("sequential"):
        prose.append(f"The main measure, named beforehand, was {first.title.lower()}.")
    prose += [first.scoring, *protocol.sizing(facts), *protocol.statistics(facts)]
    if main := first.alpha:
        is_question = main in (each.name for each in results_of(facts.design).questions)
        what = first.title.lower() if is_question else facts.wording.agreed_on
        prose.append(f"Agreement on {what} (Krippendorff's alpha) is {protocol.alphas(facts, main)}.")
    return [*prose, *facts.summary.get("model_scores", {}).get("sentences", [])]
