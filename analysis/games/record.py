"""A game as plain data, and which of its rounds count."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from analysis import __version__
from analysis.digests import digest_of
from analysis.erasure import PLACEHOLDER
from analysis.studies.record import METHOD
from analysis.studies.system_names import as_opened
from analysis.tables import signature

JUDGED = ("success", "miss", "timeout", "reported")
REASONS = {
    "targets_not_fully_judged": "targets not fully judged for every system",
    "erased_targets": "targets whose text was erased before it was fully judged",
    "judgments_of_those": "judgments of those",
    "surplus": "judgments beyond the number wanted",
    "abandoned": "abandoned rounds",
}
SET_ASIDE = {
    "excluded_players": "excluded players",
    "unconfirmed_players": "players not yet confirmed by a crowd service",
    "erased_players": "players who withdrew their work",
    "rounds": "rounds",
    "expressions": "expressions",
}


@dataclass(frozen=True)
class GameRecord:
    game: dict[str, Any]
    """The frozen `design` and the facts about the game: an export's game.json."""
    rounds: pd.DataFrame
    """A row for each round, in the order dealt."""
    expressions: pd.DataFrame
    """A row for each expression of a player or a system."""
    players: pd.DataFrame

    @property
    def design(self) -> dict[str, Any]:
        return dict(self.game["design"])

    @cached_property
    def recordings(self) -> pd.DataFrame:
        """The systems' expressions."""
        return self.expressions[self.expressions["kind"] == "system"]

    @cached_property
    def played(self) -> pd.DataFrame:
        """The rounds in which a system spoke, however they ended."""
        return self.rounds[self.rounds["kind"] == "system"]

    @cached_property
    def _judgments(self) -> pd.DataFrame:
        judged = self.played[self.played["outcome"].isin(JUDGED)]
        return judged.groupby("expression").head(self.design["judgments"])

    @cached_property
    def _is_filled(self) -> "pd.Series[bool]":
        """Whether each recording has all its judgments."""
        counts = self.recordings["expression"].map(self._judgments["expression"].value_counts())
        return counts.eq(self.design["judgments"]).fillna(False)

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The judgments of the targets on which every system has all of its own."""
        judgments, systems = self._judgments, self.recordings[self._is_filled]["ann_id"].value_counts()
        return judgments[judgments["ann_id"].map(systems).eq(len(self.design["systems"]))]

    @cached_property
    def left_out(self) -> dict[str, int]:
        """Of the comparison of systems."""
        recordings, outcomes = self.recordings, self.played["outcome"]
        targets, is_erased = recordings["ann_id"], recordings["withheld"] & recordings["text"].eq(PLACEHOLDER)
        erased = targets[is_erased & ~self._is_filled].nunique()
        return {
            "targets_not_fully_judged": targets.nunique() - self.counted["ann_id"].nunique() - erased,
            **({"erased_targets": erased} if erased else {}),
            "judgments_of_those": len(self._judgments) - len(self.counted),
            "surplus": int(outcomes.isin(JUDGED).sum()) - len(self._judgments),
            "abandoned": int(outcomes.eq("abandoned").sum()),
        }

    @property
    def set_aside(self) -> dict[str, int]:
        """Players whose work is in none of the frames but `players`, and how much it was."""
        return dict.fromkeys(SET_ASIDE, 0) | dict(self.game.get("set_aside", {}))

    def caveats(self) -> list[str]:
        """List the warnings that hold for every table."""
        counts = [f"{SET_ASIDE[what]} ({count:,})" for what, count in self.set_aside.items() if count]
        caveats = [f"Set aside, and in no result: {', '.join(counts)}."] if counts else []
        if erased := self.game.get("erased_texts"):
            caveats.append(
                f"ERASED: texts that another game's players withdrew ({erased:,}). "
                "The clicks that they had had still count, and they get no more."
            )
        return caveats

    def warnings(self) -> list[str]:
        if not self.left_out["targets_not_fully_judged"]:
            return []
        word = "INCOMPLETE" if self.game["state"] == "closed" else "INTERIM"
        return [f"{word}: some targets are not fully judged, and are left out for every system."]

    def signed(self) -> str:
        design, ended = self.design, self.rounds[self.rounds["outcome"] != "running"]
        return signature(
            {"refstudy": __version__, "game": design["name"], "design": self.game["digest"][:12]}
            | {"task": "game", "hit": "click", **METHOD, "seed": design["seed"], "rounds": len(ended)}
            | {"data": digest_of(as_opened(ended, self.game), as_opened(self.expressions, self.game))[:12]}
        )
