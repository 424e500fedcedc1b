"""What `study status` and Overview say of a study's looks."""

from dataclasses import dataclass
from typing import Any

from evalsite.plurals import counted
from evalsite.studies import parts
from evalsite.studies.looks import OUTCOMES
from evalsite.studies.models import Look, Study, Trial

ENDINGS = {
    "difference": "it found a difference",
    "futility": "it cannot tell the systems apart, which does not show that they are equal",
}


@dataclass(frozen=True)
class Standing:
    """Where a study with looks stands. Its counts are of the first wave, and only `overrun` has repeats."""

    looks: int
    decided: list[Look]
    upcoming: int | None
    """The look that is next, if any is."""
    planned: int
    awaited: int
    """Judgments that the next look still lacks."""
    overrun: int
    """Judgments that were made, or are being made, beyond the look that ended it."""
    saved: int
    excluded_since: int
    """Workers whose judgments a look read, and who are excluded now."""

    @property
    def ending(self) -> Look | None:
        return next((each for each in self.decided if each.outcome != Look.Outcome.CONTINUE), None)

    @property
    def headline(self) -> str:
        if end := self.ending:
            verb = "Stopped" if end.number < self.looks else "Ended"
            return f"{verb} at look {end.number} of {self.looks}: {ENDINGS[end.outcome]}."
        if not self.upcoming:
            return f"Its first wave was closed after {len(self.decided)} of {self.looks} looks, undecided."
        if self.awaited:
            return (
                f"Look {self.upcoming} of {self.looks} comes after {counted(self.awaited, 'more judgment')}."
            )
        return f"Look {self.upcoming} of {self.looks} comes once its workers have finished and are confirmed."

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.ending and self.ending.number < self.looks:
            share = self.saved / max(1, self.planned)
            notes.append(f"Saved: {self.saved:,} of {self.planned:,} planned judgments ({share:.0%}).")
        if self.overrun:
            notes.append(f"Judgments beyond that look, which are kept but not analysed: {self.overrun:,}.")
        if self.excluded_since:
            who = f"Workers excluded since a look read their judgments: {self.excluded_since:,}."
            notes.append(f"{who} The decisions stand as they were made.")
        return notes

    @property
    def rows(self) -> list[tuple[Look, str]]:
        """Each decided look, with its outcome in words."""
        return [(each, OUTCOMES[each.outcome]) for each in self.decided]

    @property
    def lines(self) -> list[str]:
        past = [f"Look {each.number}, on {each.judgments:,} judgments: {said}" for each, said in self.rows]
        return [*past, self.headline, *self.notes]

    @property
    def facts(self) -> dict[str, Any]:
        return {
            "looks": self.looks,
            "look": len(self.decided),
            "planned_judgments": self.planned,
            "stopped": self.ending and self.ending.outcome,
            "next_look": self.upcoming,
            "awaited_judgments": self.awaited,
            "saved_judgments": self.saved,
            "overrun_judgments": self.overrun,
            "excluded_since": self.excluded_since,
            "decisions": [
                {"look": each.number, "outcome": each.outcome, "judgments": each.judgments}
                | {"decided_at": each.decided_at.isoformat(timespec="seconds")}
                for each in self.decided
            ],
        }


def standing_of(study: Study) -> Standing | None:
    """Read where the study stands, or give None if it has no looks."""
    if not (ends := parts.ends_of(study)):
        return None
    decided, upcoming = list(study.looks.order_by("number")), parts.next_look(study)
    planned, stop = study.slots.filter(id__lte=ends[-1]), parts.early_stop(study)
    beyond = study.slots.filter(id__gt=ends[stop.number - 1], id__lte=ends[-1]) if stop else planned.none()
    return Standing(
        looks=len(ends),
        decided=decided,
        upcoming=upcoming,
        planned=planned.count(),
        awaited=parts.slots_read(study, upcoming).filter(trial__finished_at=None).count() if upcoming else 0,
        overrun=beyond.exclude(trial=None).count(),
        saved=beyond.filter(trial=None).count(),
        excluded_since=_excluded_since(study, decided),
    )


def _excluded_since(study: Study, decided: list[Look]) -> int:
    workers: set[int] = set()
    for look in decided:
        excluded = study.workers.filter(
            exclusions__revoked_at=None, exclusions__created_at__gt=look.decided_at
        )
        read = parts.slots_read(study, look.number).values("stimulus")
        trials = Trial.objects.filter(
            worker__in=excluded, stimulus__in=read, finished_at__lte=look.decided_at
        )
        workers.update(trials.values_list("worker", flat=True))
    return len(workers)
