"""How far a study or a game has got, as plain data."""

from dataclasses import asdict
from typing import Any

from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import kind_of


def status_of(subject: Subject) -> dict[str, Any]:
    """Give its name, state and progress, and its link while it is open."""
    kind = kind_of(subject)
    made = kind.progress(subject)
    facts = {"name": subject.name, "state": str(subject.state)} | kind.facts(subject, made) | asdict(made)
    return facts | {"link": subject.join_link if subject.state == subject.State.OPEN else None}
