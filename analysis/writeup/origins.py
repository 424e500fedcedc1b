"""How the systems of vision-language models were made, in words, from their origins."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from analysis.writeup.document import Prose, listed, quoted

TALLIES = "tallies"
"""The key of an origin that holds counts for each split. They describe the text, and do not decide it."""
_MARKS = {
    "box": "the picture with a red box around the target",
    "crop": "the target cropped from the picture",
}


def replies_in_words(tallies: Iterable[Mapping[str, Any]]) -> str:
    """Say how many of a model's replies were no descriptions, and how many may mention the mark."""
    tallies = list(tallies)
    total, refused, empty, cut_off, mentions = (
        sum(each[key] for each in tallies)
        for key in ("replies", "refused", "empty", "cut_off", "mention_mark")
    )
    said = f"Replies: {total:,}, with {refused:,} refused, {empty:,} empty and {cut_off:,} cut off."
    if refused + empty + cut_off:
        said += " Those count as empty texts."
    if mentions:
        said += f" Texts that may mention the mark, which workers do not see: {mentions:,}."
    return said


def summary_of(origin: Mapping[str, Any]) -> str:
    """Give what a list of systems adds about a vision-language model, and nothing for another speaker."""
    if "prompt" not in origin:
        return ""
    replies = replies_in_words(origin.get(TALLIES, {}).values())
    return f", {origin['prompt']} prompt, {origin['mark']}. {replies}"


def speakers(origins: Mapping[str, Mapping[str, Any]]) -> Prose:
    """Describe each system that a vision-language model made, or that a listener reranked."""
    prose: Prose = []
    prompts: dict[str, list[str]] = {}
    for name, stored in sorted(origins.items()):
        origin = stored.get("original", stored)
        # A replication's origins come from another lab's file, so they may have any form.
        with suppress(KeyError, TypeError, AttributeError):
            if "prompt_text" in origin:
                prose += _speaker(name, origin)
                prompts.setdefault(quoted(origin["prompt_text"]), []).append(name)
            if "reranked_by" in origin:
                prose.append(
                    f"The system {name} kept the best {origin['keep']} of {origin['n']} candidates, by the "
                    f"model listener {origin['reranked_by']}."
                )
    return prose + [f"The prompt of {listed(names)} read {prompt}" for prompt, names in prompts.items()]


def _speaker(name: str, origin: Mapping[str, Any]) -> list[str]:
    revision = f"revision {origin['revision']}" if origin.get("revision") else "no revision was reported"
    tallies = origin.get(TALLIES, {})
    said = [
        f"The system {name} is the vision-language model {origin['speaker']} ({revision}), shown "
        f"{_MARKS[origin['mark']]}, with the decoder {origin['decoder']}, the seed {origin['seed']} and at "
        f"most {origin['max_tokens']} tokens a reply."
    ]
    if tallies:
        said += [f"It was run on {listed(sorted(tallies))}.", replies_in_words(tallies.values())]
    return said
