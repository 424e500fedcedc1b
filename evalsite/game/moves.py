"""What a player can send, and what each message does. All are safe to repeat."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.utils.translation import gettext, ngettext
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from evalsite.crowd.languages.formats import listed
from evalsite.game import checks, clock, complaints, exclusions, pairing, rounds
from evalsite.game.design import GameDesign
from evalsite.game.models import Game, Phrase, Player, Role, Round
from evalsite.game.transaction import Table, role_in, waits_for_work
from evalsite.game.words import banned_in, tidy, words_of

Point = Annotated[list[Annotated[float, Field(ge=-1e6, le=1e6)]], Field(min_length=2, max_length=2)]
Key = Annotated[str, Field(pattern=r"^[0-9a-f]{1,64}$")]
Refused = dict[str, Any]


def refused(error: str, message: str, **more: Any) -> Refused:
    return {"type": "refused", "error": error, "message": message, **more}


def fault_in(said: str, rules: GameDesign) -> Refused | None:
    limit = rules.max_length
    if len(said) > 4 * limit or len(text := tidy(said)) > limit:
        advice = ngettext("Keep it to %(count)s character.", "Keep it to %(count)s characters.", limit)
        return refused("long", advice % {"count": limit})
    if not words_of(text):
        return refused("empty", gettext("Describe the object in words."))
    if words := banned_in(text, rules.banned):
        return refused(
            "banned", gettext("Say it without: %(words)s.") % {"words": listed(words)}, words=words
        )
    return None


class Message(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Hello(Message):
    type: Literal["hello"]
    token: str


class Signal(Message):
    """Never stored."""

    type: Literal["ping", "typing", "pointer"]
    point: Point | None = None


class Move(Message):
    def make(self, table: Table, player: Player, at: datetime) -> Refused | None:
        """`at` is when the server received it."""
        raise NotImplementedError


class Ready(Move):
    type: Literal["ready"]
    after: str | None = None
    alone: bool = False

    def make(self, table: Table, player: Player, at: datetime) -> None:
        round = table.round_of(player)
        if round is None or (round.ended_at and self.after in (None, round.key)):
            player.notice, player.stopped = "", waits_for_work(player)
            pairing.get_ready(table, player, alone=self.alone)


class Rest(Move):
    type: Literal["rest"]

    def make(self, table: Table, player: Player, at: datetime) -> None:
        round = table.round_of(player)
        if round is None or round.ended_at:
            pairing.stop_waiting(player)
            pairing.part(table, player, "partner-left")


class InRound(Move):
    round: Key

    def running(self, table: Table, player: Player, at: datetime) -> Round | None:
        round = table.round_of(player)
        if round is None or round.key != self.round:
            return None
        player.active_at = at
        clock.settle(table, round, at)
        return round if player.round_id == round.pk and not round.ended_at else None


class Shown(InRound):
    type: Literal["shown"]

    def make(self, table: Table, player: Player, at: datetime) -> None:
        if round := self.running(table, player, at):
            player.shown = True
            rounds.start_if_shown(table, round)


class Say(InRound):
    type: Literal["say"]
    text: str
    pasted: bool = False

    def make(self, table: Table, player: Player, at: datetime) -> Refused | None:
        round = self.running(table, player, at) or self._abandoned(table, player)
        if not round or role_in(round, player) != Role.SPEAKER or not round.started_at or round.spoken_at:
            return None
        if fault := fault_in(self.text, table.rules):
            if fault["error"] == "banned":
                round.refused += 1
                table.save(round)
            return fault
        if round.ended_at:
            rounds.speak_late(table, round, player, tidy(self.text), pasted=self.pasted)
        else:
            rounds.speak(table, round, tidy(self.text), at, pasted=self.pasted)
        return None

    def _abandoned(self, table: Table, player: Player) -> Round | None:
        """The round, if it was ended early while this text was on its way, and the game still takes work."""
        if player.excluded or table.game.state == Game.State.CLOSED:
            return None
        ended = player.spoken.filter(key=self.round, outcome=Round.Outcome.ABANDONED)
        key = ended.values_list("id", flat=True).first()
        return table.round(key) if key else None


class Click(InRound):
    type: Literal["click"]
    point: Point | None

    def make(self, table: Table, player: Player, at: datetime) -> None:
        round = self.running(table, player, at)
        if round and role_in(round, player) == Role.LISTENER and round.spoken_at:
            rounds.judge(table, round, self.point, at)
            _apply_rule(table, player, round)


class Report(InRound):
    type: Literal["report"]

    def make(self, table: Table, player: Player, at: datetime) -> None:
        self.running(table, player, at)
        # The next round may have begun while they were confirming.
        key = player.heard.filter(key=self.round).exclude(spoken_at=None).values_list("id", flat=True).first()
        if key and not player.excluded:
            complaints.report(table, player, table.round(key))
            _apply_rule(table, player, table.round(key))


def _apply_rule(table: Table, player: Player, round: Round) -> None:
    is_check = round.phrase and round.phrase.kind == Phrase.Kind.CHECK
    if is_check and (reason := checks.failure_of(table, player)):
        exclusions.exclude(table, player, reason)


Known = Hello | Signal | Ready | Rest | Shown | Say | Click | Report
messages: TypeAdapter[Known] = TypeAdapter(Annotated[Known, Field(discriminator="type")])
