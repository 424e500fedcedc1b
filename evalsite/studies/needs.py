"""What a drafted study needs and shows, for the command and the console alike."""

from evalsite.corpus.models import HUMAN, Target
from evalsite.crowd.kind import Outline
from evalsite.crowd.review import Exhibit
from evalsite.studies.draw import Plan
from evalsite.studies.rules import rules_in_words
from evalsite.studies.tasks.base import Task


def outline_of(plan: Plan) -> Outline:
    design = plan.design
    shared = len(plan.drawn) * len(design.systems) - plan.stimuli
    pool = len(plan.known) - design.practice
    assignments = f"{plan.assignments:,} assignments of up to {design.batch}"
    needs = [
        (len(plan.drawn), "targets", f"{design.targets:,} from each of: {', '.join(design.splits)}"),
        (plan.stimuli, "stimuli", f"{shared:,} saved where systems wrote the same text"),
        (plan.judgments, "judgments", f"{design.judgments} a stimulus"),
        (plan.workers, "distinct workers", f"at least; {assignments}"),
        (design.practice, "for practice", "with feedback, before a worker's first assignment"),
        (design.checks, "hidden checks", f"in each assignment, from a pool of {pool:,}"),
    ]
    return Outline(needs, _notes(plan), _exhibits(plan))


def _notes(plan: Plan) -> list[str]:
    design, notes = plan.design, list(plan.notes)
    if design.practice or design.checks:
        notes.append(f"A worker does up to {design.trials_per_assignment} stimuli in all; pay for that many.")
    if rules := rules_in_words(design):
        notes.append(f"A worker is excluded, and still gets their code, for {', or '.join(rules)}.")
        if design.checks < design.enough_checks:
            notes.append(f"With under {design.enough_checks} checks, luck decides much of who is excluded.")
    return notes


def _exhibits(plan: Plan) -> list[Exhibit]:
    exhibits = []
    for target, stimuli, _ in plan.drawn:
        said = [(", ".join(systems), text) for texts, systems in stimuli.items() for text in texts]
        exhibits.append(Exhibit(target.ref_id, target.id, target.split, said, target.id in plan.replacements))
    sources = Target.objects.in_bulk([each.target for each in plan.known])
    return exhibits + [
        Exhibit(sources[each.target].source_id, each.target, str(each.role), [(HUMAN, t) for t in each.texts])
        for each in plan.known
    ]


def advice_on(design: Task) -> list[str]:
    """Say what the design can detect."""
    # Loads SciPy, which no other action needs.
    from analysis.power.outlook import outlook

    found = outlook(design.model_dump())
    return [f"{found.note()} `plan` gives the assumptions and the cost."] if found else []
