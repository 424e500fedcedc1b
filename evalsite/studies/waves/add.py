"""Adding a wave that has been drawn to its study."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from evalsite.audit.log import record
from evalsite.corpus.bulk import update_statistics
from evalsite.corpus.screen_copies import copies_of
from evalsite.crowd.lifecycle import Opening
from evalsite.crowd.models import requoted
from evalsite.crowd.signals import state_changed
from evalsite.crowd.subjects import changing
from evalsite.errors import InputError
from evalsite.studies.lifecycle import freeze_drawn
from evalsite.studies.models import Slot, Stimulus, Study, StudyTarget
from evalsite.studies.sides import Systems, renamed
from evalsite.studies.waves.draw import WavePlan, plan_wave
from evalsite.studies.waves.earlier import has_ended


def opening_of(wave: WavePlan) -> Opening:
    """Give the steps that add the wave. Its pictures are prepared first, with no lock held."""
    copies = copies_of(wave.plan.pictures)
    return Opening(copies, partial(_add, wave, {picture: copy.name for picture, copy in copies.items()}))


def add_wave(wave: WavePlan) -> None:
    opening = opening_of(wave)
    opening.prepare()
    opening.finish()


def require_next(study: Study, number: int) -> None:
    """Refuse a wave that was drawn before another was added, as at the second of two clicks."""
    if study.waves.filter(number=number).exists():
        raise InputError(f"Wave {number} of {study.name!r} has just been added, so no other was.")


def require_same(wave: WavePlan, digest: str) -> None:
    if wave.digest != digest:
        raise InputError(
            f"The texts or targets of wave {wave.number} have changed since it was drawn, "
            "so it was not added. Look at it again."
        )


def _add(seen: WavePlan, files: dict[int, str]) -> Study:
    with changing(seen.study) as study:
        require_next(study, seen.number)
        # A look, a rename, an import or an erasure can have come since the draw.
        wave = plan_wave(study, seen.asked)
        require_same(wave, seen.digest)
        if has_ended(study):
            # Filled ones too, or an exclusion would have somebody recruited for an ended wave.
            study.slots.update(retired=True)
        _freeze(study, wave, files)
        study.state = Study.State.OPEN
        study.save()
        record(study.name, f"Added wave {wave.number}: {wave.summary}.")
    state_changed.send(Study, subject=study)
    return study


def _freeze(study: Study, wave: WavePlan, files: dict[int, str]) -> None:
    names, plan = wave.names, wave.plan
    drawn = [each._replace(stimuli=_renamed(each.stimuli, names)) for each in plan.drawn]
    freeze_drawn(study, replace(plan, drawn=drawn), files, wave.number)
    update_statistics(StudyTarget, Stimulus, Slot)
    study.waves.create(
        number=wave.number,
        targets=wave.asked.targets or 0,
        systems=[names[each] for each in wave.new],
        against=[names[each] for each in wave.against],
        dropped=sorted(set(wave.asked.drop)),
        digest=wave.digest,
        notes=requoted(plan.notes, names),
    )
    study.labels = {stored: name for name, stored in names.items() if stored != name}
    origins = plan.dataset.systems.filter(name__in=wave.new).values_list("name", "origin")
    study.origins |= {names[name]: origin for name, origin in origins}


def _renamed(
    stimuli: Mapping[tuple[str, ...], Systems], names: Mapping[str, str]
) -> dict[tuple[str, ...], Systems]:
    return {texts: renamed(systems, names.__getitem__) for texts, systems in stimuli.items()}
