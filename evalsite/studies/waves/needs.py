"""What a further wave needs and shows, for the command and the console alike."""

from dataclasses import replace

from evalsite.crowd.kind import Outline
from evalsite.plurals import counted
from evalsite.studies import needs
from evalsite.studies.waves.draw import WavePlan
from evalsite.studies.waves.earlier import has_ended


def outline_of(wave: WavePlan) -> Outline:
    plan, design = wave.plan, wave.plan.design
    sources = [f"{len(plan.drawn) - wave.returning:,} new"] * bool(wave.asked.targets)
    sources += [f"{wave.returning:,} from earlier waves"] * bool(wave.returning)
    batch = min(design.batch, plan.judged_pictures)
    # Practice and checks stay as they are, so they count only in the time and the cost.
    usual = needs.outline_of(replace(plan, design=design.model_copy(update={"batch": batch})))
    counts = [(len(plan.drawn), "targets", ", ".join(sources))]
    counts += [row for row in usual.needs if row[1] not in ("targets", "for practice", "hidden checks")]
    notes = list(plan.notes)
    if batch < design.batch:
        notes.append(
            f"The wave has {counted(batch, 'picture')}, so an assignment has fewer than {design.batch}."
        )
    if has_ended(wave.study):
        notes.append("The earlier waves have ended, and their free slots stay empty.")
    elif wave.study.slots.filter(trial=None, retired=False).exists():
        notes.append("The earlier waves' remaining work is dealt first.")
    return Outline(counts, notes, usual.exhibits)
