"""What a researcher asks of a further wave, and the systems that this names."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from analysis.messages import Option
from evalsite.corpus.lookup import require
from evalsite.corpus.models import HUMAN
from evalsite.corpus.system_names import expand_systems
from evalsite.errors import InputError
from evalsite.studies.models import Study

TARGETS, SYSTEMS = Option("targets", "More targets"), Option("systems", "New systems")
AGAINST, PER_PICTURE = (
    Option("against", "Earlier systems"),
    Option("targets_per_picture", "Targets a picture"),
)


class Asked(NamedTuple):
    """The options of `study extend`. Systems go by the names that they have now."""

    targets: int | None = None
    systems: Sequence[str] = ()
    against: Sequence[str] = ()
    targets_per_picture: int | None = None
    drop: Sequence[str] = ()


def require_whole(asked: Asked) -> None:
    for option, number in ((TARGETS, asked.targets), (PER_PICTURE, asked.targets_per_picture)):
        if number is not None and not 1 <= number <= 10**9:
            raise InputError(option, " must be from 1 to 1,000,000,000.")
    if not asked.targets and not asked.systems:
        raise InputError("Say what the wave adds: ", TARGETS, ", ", SYSTEMS, ", or both.")
    if asked.systems and not asked.against:
        why = "A new system is compared within one crowd, so name those to judge afresh beside it in "
        raise InputError(why, AGAINST, ".")
    if asked.targets_per_picture and not asked.targets:
        raise InputError(PER_PICTURE, " goes with ", TARGETS, ".")


def systems_of(study: Study, asked: Asked) -> tuple[list[str], list[str]]:
    """Spell out the new systems, and the earlier ones that the wave judges."""
    own = study.systems
    new = _expanded(study, asked.systems, lambda name: name not in own)
    against = _expanded(study, asked.against, own.__contains__) or own
    known = [HUMAN, *study.dataset.systems.values_list("name", flat=True)]
    for name in new:
        require("system", name, known, f" in {study.dataset}")
        if name in own:
            raise InputError(
                f"{name!r} is in the study already, so it goes in ", AGAINST, ".", field="systems"
            )
    if strangers := [name for name in against if name not in own]:
        raise InputError(AGAINST, f" names {strangers[0]!r}, and the study's systems are: {', '.join(own)}.")
    return new, against


def _expanded(study: Study, names: Sequence[str], fits: Callable[[str], bool]) -> list[str]:
    """Let a sweep or a pattern stand for those of its systems that fit. If none does, the caller says why."""
    found = []
    for name in names:
        matching = expand_systems(study.dataset, [name])
        found += list(filter(fits, matching)) or matching
    return list(dict.fromkeys(found))


def frozen_names(study: Study, new: Sequence[str], wave: int) -> dict[str, str]:
    """Give the name that stimuli store for each system. A new one may bear a name that another once had."""
    names = dict(zip(study.systems, study.frozen_systems, strict=True))
    for name in new:
        stored = name
        while stored in names.values() or (stored != name and stored in new):
            stored += f" (wave {wave})"
        names[name] = stored
    return names
