from analysis.writeup import people, protocol
from analysis.writeup.criteria import criteria_of
from analysis.writeup.datasheet import CREDIT, datasheet
from analysis.writeup.document import Blank, Prose, WriteUp
from analysis.writeup.facts import Facts

REHEARSAL = "REHEARSAL: a posting was made to a stand-in or a sandbox, where no real money moves."


def write_up(facts: Facts) -> WriteUp:
    warnings = [*facts.summary["warnings"], *[REHEARSAL] * any(each.rehearsal for each in facts.postings)]
    return WriteUp(warnings, _methods(facts), CREDIT, datasheet(facts), facts.summary["signature"])


def _methods(facts: Facts) -> Prose:
    return [
        *protocol.purpose(facts),
        *protocol.draw(facts),
        *protocol.task(facts),
        *protocol.collected(facts),
        *protocol.dealing(facts),
        *protocol.sizes(facts),
        *people.recruiting(facts),
        *people.numbers(facts),
        *people.pay(facts),
        *people.practice(facts),
        *people.screening(facts),
        *_analysis(facts),
        Blank("ethics approval"),
        Blank("the participants' demographics"),
    ]


def _analysis(facts: Facts) -> Prose:
    design, criteria = facts.design, criteria_of(facts.design)
    if not criteria:
        return []
    is_located = design["task"] == "locate"
    prose = [protocol.scoring(design), *protocol.statistics(design)]
    if main := criteria[0].alpha:
        what = "hits" if is_located else "whether an expression is unambiguous"
        prose.append(f"Agreement on {what} (Krippendorff's alpha) is {protocol.alphas(facts, main)}.")
    return prose
