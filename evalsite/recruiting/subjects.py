"""What recruiting needs to know of a study or a game."""

from django.db.models import Q
from django.utils import timezone

from analysis.power.pace import minutes_with_reading, seconds_for
from evalsite.crowd import tokens
from evalsite.crowd.names import pseudonym
from evalsite.game import exclusions as game_exclusions
from evalsite.game import needs, work_left
from evalsite.game.lookup import find_subject as find_subject
from evalsite.game.models import Game, Player
from evalsite.studies import exclusions, races
from evalsite.studies.models import Assignment, Study, Worker
from evalsite.studies.tasks import task_of

Subject = Study | Game


def expected_minutes(subject: Subject) -> int:
    design = subject.design
    if isinstance(subject, Game):
        seconds = (design["rounds"] + design.get("practice", 0)) * seconds_for(design)
    else:
        task = task_of(design)
        seconds = task.trials_per_assignment * seconds_for(design)
    return minutes_with_reading(seconds)


def workers_needed(subject: Subject) -> int:
    """How many must still finish, counting those at work. It errs low."""
    return needs.players_needed(subject) if isinstance(subject, Game) else races.workers_needed(subject)


def is_unfinished(subject: Subject) -> bool:
    """Whether a study still needs workers, if only those who are at work."""
    return isinstance(subject, Study) and workers_needed(subject) > 0


def has_room(subject: Subject) -> bool:
    """Whether somebody who came now would get work that nobody else is doing."""
    if subject.state != Study.State.OPEN:
        return False
    if isinstance(subject, Game):
        return work_left.has_free_work(subject) or subject.rounds.filter(due_at__lt=timezone.now()).exists()
    lapsed = Q(trial__finished_at=None, trial__assignment__expires_at__lt=timezone.now())
    return subject.slots.filter(Q(trial=None) | lapsed).exists() or bool(races.abandoned(subject))


def name_of(member: Worker | Player) -> str:
    return pseudonym(member.number, False)


def was_cut_short(member: Worker | Player) -> bool:
    """Whether an exclusion, even one that was revoked, gave them their code before the work was done."""
    if not member.exclusions.exists():
        return False
    if isinstance(member, Player):
        return member.tries < int(member.game.design["rounds"])
    return member.assignments.filter(state=Assignment.State.STOPPED).exists()


def exclude(member: Worker | Player, reason: str) -> None:
    if isinstance(member, Player):
        game_exclusions.exclude_player(member.game.name, name_of(member), reason)
    else:
        exclusions.exclude_worker(member.study.name, name_of(member), reason)


def reinstate(member: Worker | Player) -> None:
    if isinstance(member, Player):
        game_exclusions.reinstate_player(member.game.name, name_of(member))
    else:
        exclusions.reinstate_worker(member.study.name, name_of(member))


def set_unconfirmed(member: Worker | Player, unconfirmed: bool) -> None:
    """Under the lock of its study or game, whose own transactions save whole rows."""
    if isinstance(member, Player):
        Game.objects.select_for_update().get(pk=member.game_id)
    else:
        Study.objects.select_for_update().get(pk=member.study_id)
    member.unconfirmed = unconfirmed
    member.save(update_fields=["unconfirmed"])


def member_of(token: str) -> Worker | Player:
    key = tokens.identity_in(token)
    member = Worker.objects.filter(key=key).first() or Player.objects.filter(key=key).first()
    if member is None:
        raise tokens.unknown()
    return member
