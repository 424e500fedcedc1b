"""How the write-up describes a game."""

from typing import Any

from analysis.writeup.document import Prose, listed, many, quoted
from analysis.writeup.task import Criterion, TaskWording


class Wording(TaskWording):
    setting, person, judge, batch = "a ReferIt game", "player", "listener", "A player's rounds"
    targets = "targets"

    def procedure(self, person: str) -> Prose:
        speaking = "A speaker saw the target marked in its picture, and described it."
        listening = "A listener saw the picture and an expression, and clicked on what it described."
        return [speaking, listening] if self.design["expressions"] else [listening]

    def criteria(self) -> list[Criterion]:
        success = "Click success is the share of judgments with a click on the target."
        time = "The median time from showing the expression to a click, right or wrong."
        looking = "They look for the described object, and"
        return [
            Criterion("Click success", success, doing=f"{looking} where they click is recorded."),
            Criterion("Time to click", time, doing=f"{looking} the server times the click."),
        ] * bool(self.design["systems"])

    def draw(self, summary: Any) -> str:
        found = summary["collection"]
        targets = f"{many(found['targets'], 'target')} from {listed(found['splits'])}"
        return f"The game had {targets}, taken in a random order (seed {self.design['seed']})."

    def further_aims(self) -> list[str]:
        return ["collected referring expressions from players"] if self.design["expressions"] else []

    def collected(self, summary: Any) -> Prose:
        if not self.design["expressions"]:
            return []
        verified, banned = (
            many(summary["collection"]["verified"], "verified expression"),
            self.design["banned"],
        )
        gave = f"A player's expression was verified once a listener found its target, which gave {verified}."
        return [gave, f"Speakers could not use {listed(map(quoted, banned))}."] if banned else [gave]

    def dealing(self, person: str) -> Prose:
        each = f"Each expression of a system was to be judged by {many(self.design['judgments'], 'listener')}"
        return [f"{each}, who did not know its source."] if self.design["systems"] else []

    def time_limit(self) -> str:
        return f"Rounds were timed, with a limit of {self.design['round_seconds']:g} seconds."
