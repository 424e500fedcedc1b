"""What a study's waves so far have frozen, which a further wave must fit. Nothing here writes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from analysis.erasure import PLACEHOLDER
from evalsite.crowd.texts import as_shown
from evalsite.studies.models import Look, Stimulus, Study
from evalsite.studies.sides import sides_of

Texts = tuple[str, ...]


@dataclass(frozen=True)
class Earlier:
    """Targets and pictures are given by their primary keys in the dataset, and systems by their names now."""

    read: dict[int, int]
    """The targets that the study's results read, or may yet read, each with its picture."""
    unread: set[int]
    """The targets in parts that wave 1 ended without."""
    reserved: set[int]
    """The pictures of practice and checks."""
    texts: dict[int, dict[str, Texts | None]]
    """What each system's stimulus showed of each target, or None if that has been erased."""

    @property
    def used(self) -> Counter[int]:
        """How many of the targets that are read each picture has."""
        return Counter(self.read.values())


def has_ended(study: Study) -> bool:
    """Say whether all the waves so far are over, so that a further one must not revive them."""
    return study.state in (Study.State.STOPPED, Study.State.CLOSED)


def earlier_in(study: Study) -> Earlier:
    last_part, read, unread, reserved = _last_part_read(study), {}, set(), set()
    texts: dict[int, dict[str, Texts | None]] = defaultdict(dict)
    stimuli = Stimulus.objects.filter(target__study=study).order_by("id")
    of_target = (f"target__{field}" for field in ("source", "picture", "wave", "part"))
    for *target, role, systems, said, erased in stimuli.values_list(
        *of_target, "role", "systems", "texts", "erased"
    ):
        source, picture, wave, part = target
        if role != Stimulus.Role.JUDGED:
            reserved.add(picture)
            continue
        if wave == 1 and last_part and part > last_part:
            unread.add(source)
        else:
            read[source] = picture
        for own, writers in sides_of(said, systems):
            is_lost = erased and PLACEHOLDER in own
            texts[source] |= dict.fromkeys(map(study.label, writers), None if is_lost else _as_shown(own))
    return Earlier(read, unread - read.keys(), reserved, dict(texts))


def _last_part_read(study: Study) -> int | None:
    """Give the look at which wave 1 ended, if it has ended and had any."""
    last = study.looks.order_by("number").last()
    if last is None:
        return None
    is_retired = study.slots.filter(retired=True, stimulus__target__wave=1).exists()
    return last.number if last.outcome != Look.Outcome.CONTINUE or has_ended(study) or is_retired else None


def _as_shown(texts: Iterable[str]) -> Texts:
    """Put stored texts in the form that the draw gives them, which earlier releases did not."""
    return tuple(sorted(map(as_shown, texts)))
