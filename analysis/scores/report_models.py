"""What a listener or an imported score adds to a report of automatic scores."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from analysis.scores.metric import Scores, averaged
from analysis.scores.model_scores import LISTENER, ModelScore, Results, mean_of


class ModelColumn:
    """One such score of the report's systems, on their common targets."""

    def __init__(
        self, score: ModelScore, results: Results, ref_ids: Sequence[str], origins: Mapping[str, Any]
    ) -> None:
        self.score = score
        self.sets = {system: [results[system][key] for key in ref_ids] for system in origins}
        self.reranked = [system for system, origin in origins.items() if score.reranked(origin)]

    @property
    def is_shown(self) -> bool:
        """Whether it is the listener that was asked for, or has a result for these systems."""
        return self.score.kind == LISTENER or any(any(own) for sets in self.sets.values() for own in sets)

    def marked(self, comparison: dict[str, Any]) -> dict[str, Any]:
        return comparison | {"reranked": [comparison[s] for s in "ab" if comparison[s] in self.reranked]}

    def scores(self, system: str) -> Scores:
        return averaged(np.array([mean_of(each) for each in self.sets[system]]))

    def entry(self, system: str) -> dict[str, Any]:
        """Give a system's counts: the targets scored, and the expressions missing or unreadable."""
        name, sets = self.score.name, self.sets[system]
        results = [each for own in sets for each in own]
        counts = {f"{name}_n": sum(map(any, sets)), f"{name}_missing": results.count(None)}
        if self.score.kind != LISTENER:
            return counts
        unreadable = sum(each.unreadable for each in results if each)
        return counts | {f"{name}_unreadable": unreadable, f"{name}_reranked": system in self.reranked}

    def notes(self) -> list[str]:
        name, title, notes = self.score.name, self.score.title, [self.score.note]
        for system, sets in self.sets.items():
            entry = self.entry(system)
            if missing := entry[f"{name}_missing"]:
                notes.append(
                    f"{title} has no result for {missing:,} of the {sum(map(len, sets)):,} expressions of "
                    f"{system}. They are left out, which leaves {entry[f'{name}_n']:,} of its targets."
                )
            if unreadable := entry.get(f"{name}_unreadable"):
                notes.append(f"Misses of {system} where {title} named no object: {unreadable:,}.")
        return notes

    def warnings(self, split: str) -> list[str]:
        seen = [self.score.seen[split]] if split in self.score.seen else []
        return seen + [self.score.bias_warning(self.reranked)] * bool(self.reranked)

    def about(self, split: str) -> dict[str, Any]:
        score = self.score
        about = {
            "key": score.name,
            "name": score.title,
            "kind": score.kind,
            "identity": score.identity or None,
        }
        return about | {"learnt_from_split": split in score.seen, "reranked": self.reranked}

    def signature(self) -> dict[str, str]:
        """Name the score, with a digest of every result."""
        values = [
            (system, [[r and r.value for r in own] for own in sets]) for system, sets in self.sets.items()
        ]
        digest = hashlib.sha256(json.dumps(sorted(values)).encode()).hexdigest()[:12]
        if self.score.kind == LISTENER:
            return {"model-listener": f"{self.score.title}@{self.score.identity[:12]}", "choices": digest}
        return {f"imported-{self.score.title}": digest}
