"""What a further wave needs and shows, for the command and the console alike."""

from evalsite.crowd.kind import Outline
from evalsite.plurals import counted
from evalsite.studies import needs
from evalsite.studies.waves.draw import WavePlan
from evalsite.studies.waves.earlier import has_ended


def outline_of(wave: WavePlan) -> Outline:
    plan, design = wave.plan, wave.plan.design
    sources = [f"{len(plan.drawn) - wave.returning:,} new"] * bool(wave.asked.targets)
    sources += [f"{wave.returning:,} from earlier waves"] * bool(wave.returning)
    shared = len(plan.drawn) * len(design.systems) - plan.stimuli
    batch = min(design.batch, len(plan.pictures))
    counts = [
        (len(plan.drawn), "targets", ", ".join(sources)),
        (plan.stimuli, "stimuli", f"{shared:,} saved where systems wrote the same text"),
        (plan.judgments, "judgments", f"{design.judgments} a stimulus"),
        (plan.workers, "distinct workers", f"at least; {plan.assignments:,} assignments of up to {batch}"),
    ]
    notes = list(plan.notes)
    if batch < design.batch:
        notes.append(
            f"The wave has {counted(batch, 'picture')}, so an assignment has fewer than {design.batch}."
        )
    if has_ended(wave.study):
        notes.append("The earlier waves have ended, and their free slots stay empty.")
    elif wave.study.slots.filter(trial=None, retired=False).exists():
        notes.append("The earlier waves' remaining work is dealt first.")
    return Outline(counts, notes, needs.outline_of(plan).exhibits)
