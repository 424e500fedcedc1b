"""Keeping those of a speaker's candidates that a listener resolves best."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analysis.messages import Option
from analysis.scores.model_scores import Result
from evalsite.corpus.expression_scores import key_of_text
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs.listeners.base import Listener
from evalsite.jobs.listeners.registry import as_arguments, find_listener, from_arguments
from evalsite.jobs.listeners.resolving import Resolver
from evalsite.jobs.submit import blaming
from generators.examples import Spoken
from generators.observer import Observer


class Reranking(NamedTuple):
    listener: Listener
    keep: int

    @property
    def origin(self) -> dict[str, Any]:
        """What a system records. Reports tell by the family, and not the name, that a listener is related."""
        identity = self.listener.identity()
        named = {"reranked_by": self.listener.name, "reranker": identity.source}
        return named | {"reranker_family": identity.family, "keep": self.keep}

    @property
    def arguments(self) -> dict[str, Any]:
        return {"rerank": as_arguments(self.listener), "keep": self.keep}

    def forecast(self, candidates: int) -> str:
        calls = (
            f"Reranking makes up to {candidates:,} calls to {self.listener.name} at {self.listener.endpoint}."
        )
        return calls * self.listener.takes_endpoint

    def apply(self, spoken: Spoken, dataset: Dataset, device: str, observer: Observer) -> Spoken:
        keys = dict(dataset.targets.values_list("source_id", "pk"))
        texts = ((keys[ref], text) for sets in spoken.sets for ref, own in sets.items() for text in own)
        resolver = Resolver(self.listener, dataset, texts)
        resolver.run(device, observer)

        def kept(ref_id: str, own: Sequence[str]) -> list[str]:
            return best_of(
                own, [resolver.results[key_of_text(keys[ref_id], text)] for text in own], self.keep
            )

        sets = [{ref_id: kept(ref_id, own) for ref_id, own in each.items()} for each in spoken.sets]
        return spoken._replace(sets=sets, notes=[*spoken.notes, resolver.outcome()])


def best_of(texts: Sequence[str], results: Sequence[Result], keep: int) -> list[str]:
    """Keep hits before misses, and then go by the target's probability, and then by the speaker's order.

    A text comes a second time, or empty, only if too few others are left.
    """

    def rank(at: int) -> tuple[bool, bool, float, float]:
        text, result = texts[at], results[at]
        return not text.strip(), text in texts[:at], -result.value, -(result.probability or 0)

    return [texts[at] for at in sorted(range(len(texts)), key=rank)[:keep]]


def asked_reranking(
    dataset: Dataset, split: str, n: int, name: str | None, keep: int | None, endpoint: str | None
) -> Reranking | None:
    """Check a request to rerank `n` candidates for each target of a split."""
    if not name:
        if keep is not None or endpoint:
            raise InputError(
                Option("rerank_endpoint" if endpoint else "keep"), " goes with ", Option("rerank"), "."
            )
        return None
    with blaming("rerank"):
        listener = find_listener(dataset, name, endpoint)
    if not 1 <= (keep := 1 if keep is None else keep) < n:
        said = " must be more than ", Option("keep"), ", which is 1 or more, to leave a choice. Try 10."
        raise InputError(Option("n"), *said)
    if (
        listener.needs_pictures
        and not dataset.targets.filter(split=split).exclude(object__picture__file="").exists()
    ):
        raise InputError(f"{name} needs pictures, and {split} of {dataset} has none.", field="rerank")
    return Reranking(listener, keep)


def reranking_in(dataset: Dataset, asked: Mapping[str, Any]) -> Reranking | None:
    """Give the reranking in a job's arguments, if they have one."""
    return Reranking(from_arguments(dataset, asked["rerank"]), asked["keep"]) if "rerank" in asked else None
