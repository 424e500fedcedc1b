"""A datasheet with the sections and numbers of the Human Evaluation Datasheet, in our own words."""

from analysis.tasks import results_of
from analysis.writeup import origins, people, protocol, questionnaire
from analysis.writeup.document import Answers, Blank, Section, listed, quoted
from analysis.writeup.facts import Facts
from analysis.writeup.task import Criterion

CREDIT = (
    "The sections and numbers follow Anastasia Shimorina and Anya Belz (2022), The Human Evaluation "
    "Datasheet: A Template for Recording Details of Human Evaluation Experiments in NLP, Proceedings of the "
    "2nd Workshop on Human Evaluation of NLP Systems, pages 54-75. The questions are reworded."
)


def datasheet(facts: Facts) -> list[Section]:
    sections = [
        ("1. Paper and resources", _paper()),
        ("2. Systems", _systems(facts)),
        ("3.1. Sample of outputs", _sample(facts)),
        ("3.2. Evaluators", _evaluators(facts)),
        ("3.3. Design", _design(facts)),
        *((f"4. Criterion: {each.title}", _criterion(facts, each)) for each in criteria_of(facts)),
        ("5. Ethics", _ethics(facts)),
    ]
    return [Section(title, [(n, *entry) for n, entry in answers.items()]) for title, answers in sections]


def _paper() -> Answers:
    return {
        "1.1": ("Which paper reports this?", [Blank("a link, or that this is a preregistration")]),
        "1.2": ("Where are its data and materials?", [Blank("where the export is published")]),
        "1.3": ("Whom should readers contact?", [Blank("name, affiliation and email address")]),
    }


def _systems(facts: Facts) -> Answers:
    return {
        "2.1": (
            "What goes into the systems?",
            [*origins.speakers(facts.origins), Blank("such as a picture and a target's box")],
        ),
        "2.2": ("What comes out?", ["Text that describes one object in a picture."]),
        "2.3": ("What is their task?", ["Referring expression generation.", *protocol.purpose(facts)]),
        "2.4": ("In which language is the input?", [Blank("the language, if the input has one")]),
        "2.5": ("In which language is the output?", [Blank("the language")]),
    }


def _sample(facts: Facts) -> Answers:
    notes = [f"Note on the draw: {note}" for note in facts.summary["notes"]]
    sizes = [*protocol.sizes(facts), *facts.wording.collected(facts.summary)]
    return {
        "3.1.1": ("How many outputs of each system were judged?", sizes or ["None."]),
        "3.1.2": ("How were they chosen?", [*protocol.draw(facts), *notes]),
        "3.1.3": (
            "How much power does that give?",
            [*sizing, "On the planner's default assumptions, the power for that gap is 80%."]
            if (sizing := protocol.sizing(facts))
            else [Blank("the planned power, and for what difference")],
        ),
    }


def _evaluators(facts: Facts) -> Answers:
    known = Blank("whether they were experts, known to the authors, or authors themselves")
    instructions = f"The instructions read {quoted(facts.design['instructions'])}"
    return {
        "3.2.1": ("How many took part?", people.numbers(facts)),
        "3.2.2": ("Who were they, and were they paid?", [*people.pay(facts), known]),
        "3.2.3": ("How were they found?", people.recruiting(facts)),
        "3.2.4": (
            "How were they prepared?",
            [*(people.practice(facts) or ["There were no practice rounds."]), instructions],
        ),
        "3.2.5": (
            "What else is known of them?",
            questionnaire.evaluators(facts, "demographics, such as age, gender and languages"),
        ),
    }


def _design(facts: Facts) -> Answers:
    wording, person = facts.wording, facts.person
    return {
        "3.3.1": ("Was the design preregistered?", [Blank("no, or the registry and a link")]),
        "3.3.2": ("How were answers gathered?", ["Online, with Refstudy."]),
        "3.3.3": ("How was their quality assured?", people.screening(facts)),
        "3.3.4": (
            "What did evaluators see?",
            [*wording.procedure(person), *wording.dealing(person), Blank("a link to a screenshot")],
        ),
        "3.3.5": ("Could they work at their own pace?", [wording.time_limit()]),
        "3.3.6": (
            "Could they ask questions or comment?",
            [*questionnaire.comments(facts), Blank("any way to reach the researchers")],
        ),
        "3.3.7": ("Where did they work?", [Blank("in a place of their own choice, or in a lab")]),
        "3.3.8": ("If not where they chose, in what conditions?", [Blank("the conditions, if any were set")]),
    }


def criteria_of(facts: Facts) -> list[Criterion]:
    """List what was measured, with the main measure first."""
    asked = {
        q.name: Criterion(q.title, q.scoring, q.name * q.has_alpha, q.text, tuple(q.points), q.doing)
        for q in results_of(facts.design).questions
    }
    criteria, main = [*facts.wording.criteria(), *asked.values()], asked.get(facts.design.get("measure", ""))
    criteria.sort(key=lambda each: each is not main)
    return criteria if facts.wording.has_agreement else [each._replace(alpha="") for each in criteria]


def _criterion(facts: Facts, criterion: Criterion) -> Answers:
    """Fill in section 4 for one thing that was measured."""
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
    return {
        "4.1.1": ("Is it correctness, goodness or a feature?", [Blank("the kind of quality")]),
        "4.1.2": ("Is it about form, content or both?", [about]),
        "4.1.3": ("What is an output judged against?", [Blank("itself, the input, or something outside")]),
        "4.2.1": ("Objective or subjective?", ["Subjective." if rated else "Objective."]),
        "4.2.2": ("Absolute or relative?", [facts.wording.absolute_or_relative]),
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


def _ethics(facts: Facts) -> Answers:
    consent = f"The consent form read {quoted(facts.design['consent'])}"
    return {
        "5.1": ("Did an ethics committee approve it?", [Blank("no, or the committee and its reference")]),
        "5.2": (
            "Do outputs or answers hold personal data?",
            [Blank("which, and how they are protected"), consent, *questionnaire.protection(facts)],
        ),
        "5.3": ("Do they hold data of a special category?", [Blank("which, and how they are protected")]),
        "5.4": ("Was its impact assessed?", [Blank("no, or how and with what result")]),
    }
