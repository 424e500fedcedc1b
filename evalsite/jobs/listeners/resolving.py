"""Having a listener resolve texts, each of them once, and keeping what it made of them."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from analysis.scores.model_scores import LISTENER, Result
from evalsite.corpus.expression_scores import (
    Key,
    forget_scorers,
    key_of_text,
    results_of,
    spaced,
    store_results,
)
from evalsite.corpus.models import Dataset, Object, Scorer
from evalsite.jobs.examples import BOX
from evalsite.jobs.listeners.base import Listener
from evalsite.storage.database import writing
from generators.examples import Thing
from generators.observer import Observer
from generators.queries import Choice, Query
from generators.seeds import seed_from

AT_ONCE = 50_000
"""So many results are stored before the next are asked for, so that a stopped job loses few."""


class Scene(NamedTuple):
    query: Query
    """Without a text."""
    target: int
    """Its place among the query's things. The listener never gets this."""


class Resolver:
    """A listener at work on some texts, each with the primary key of its target in the dataset."""

    def __init__(self, listener: Listener, dataset: Dataset, texts: Iterable[tuple[int, str]]) -> None:
        self.listener, self.dataset = listener, dataset
        self.texts = {key_of_text(target, text): spaced(text) for target, text in texts}
        identity = listener.identity()
        self.key = hashlib.sha256(json.dumps(identity[:2], sort_keys=True).encode()).hexdigest()
        self.scorer = dataset.scorers.filter(key=self.key).first()
        self.results = results_of(self.scorer) if self.scorer else {}

    @cached_property
    def pending(self) -> dict[Key, Scene]:
        """The texts that have no result yet and can get one, picture by picture."""
        lacking = [key for key in self.texts if key not in self.results]
        scenes = scenes_of(self.dataset, {target for target, _ in lacking})
        needs_pictures = self.listener.needs_pictures
        usable = [key for key in lacking if scenes[key[0]].query.picture or not needs_pictures]
        return {key: scenes[key[0]] for key in sorted(usable, key=lambda key: scenes[key[0]].query.picture)}

    @property
    def can_score(self) -> bool:
        """Whether any text has a result or can get one, which none can without the pictures that it needs."""
        return bool(self.pending) or any(key in self.results for key in self.texts)

    def _queries(self, keys: Iterable[Key]) -> dict[Key, Query]:
        """Make the queries. An empty text is a miss, and is not asked about."""
        return {k: self.pending[k].query._replace(text=self.texts[k]) for k in keys if self.texts[k]}

    def forecast(self) -> str:
        return self.listener.forecast(list(self._queries(self.pending).values()))

    def run(self, device: str, observer: Observer) -> Scorer:
        """Resolve what is pending, and store it."""
        self.scorer = scorer = self._kept_scorer()
        if forecast := self.forecast():
            observer.log(forecast)
        left, done = iter(self.pending), 0
        while keys := list(islice(left, AT_ONCE)):
            observer.progress("Listening", done, len(self.pending))
            queries, done = self._queries(keys), done + len(keys)
            choices = self.listener.listen(list(queries.values()), device, observer) if queries else []
            found = dict.fromkeys(keys, Result(0.0, 0.0))
            for key, choice in zip(queries, choices, strict=True):
                found[key] = _judged(choice, self.pending[key].target)
            store_results(scorer, found)
            self.results |= found
        return scorer

    def outcome(self) -> str:
        known = [self.results[key] for key in self.texts if key in self.results]
        said = (
            f"{self.listener.name} has resolved {len(known):,} texts, {len(self.pending):,} of them just now."
        )
        if unreadable := sum(each.unreadable for each in known):
            said += f" It named no object for {unreadable:,}, which count as misses."
        if lacking := len(self.texts) - len(known):
            said += f" Left out {lacking:,}: no picture."
        return said

    def _kept_scorer(self) -> Scorer:
        listener, identity = self.listener, self.listener.identity()
        about = {"description": listener.description, "family": identity.family}
        fields: dict[str, Any] = {"name": listener.name, "kind": LISTENER, "source": identity.source}
        fields["about"] = about | {"seen": listener.seen(self.dataset)}
        with writing():
            if listener.model:
                # An erasure has changed its checkpoint, and the earlier one is gone.
                forget_scorers(self.dataset.scorers.filter(source=identity.source).exclude(key=self.key))
            return self.dataset.scorers.update_or_create(key=self.key, defaults=fields)[0]


def _judged(choice: Choice, target: int) -> Result:
    probability = None if choice.probabilities is None else float(choice.probabilities[target])
    return Result(float(choice.chosen == target), probability, choice.chosen is None)


def scenes_of(dataset: Dataset, targets: set[int]) -> dict[int, Scene]:
    """Give each target's scene. Its objects are shuffled, since a user's table may list targets first."""
    if not targets:
        return {}
    about = [f"object__picture{field}" for field in ("", "__file", "__width", "__height")]
    rows = [row for row in dataset.targets.values_list("pk", "object", "split", *about) if row[0] in targets]
    pictures = dataset.targets.filter(split__in={row[2] for row in rows}).values("object__picture")
    things: dict[int, list[tuple[int, bool, Thing]]] = defaultdict(list)
    objects = Object.objects.filter(picture__in=pictures).order_by("pk")
    for key, picture, crowd, category, *box in objects.values_list(
        "pk", "picture", "crowd", "category", *BOX
    ):
        things[picture].append((key, crowd, Thing(category, tuple(box))))
    for scene in things.values():
        scene.sort(key=lambda each: seed_from(repr(each[2].box)))
    scenes = {}
    for key, meant, _, picture, file, width, height in rows:
        shown = {own: thing for own, crowd, thing in things[picture] if own == meant or not crowd}
        scenes[key] = Scene(Query("", file, width, height, list(shown.values())), list(shown).index(meant))
    return scenes
