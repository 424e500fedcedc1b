"""What speakers that are vision-language models share: their options, their origin and their tally."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.files.storage import default_storage
from PIL import Image

from analysis.mark_words import mark_words_in
from analysis.messages import Message, Option, Remedy
from analysis.writeup.origins import replies_in_words
from evalsite.errors import InputError
from evalsite.jobs.speakers.base import Parameter, Request, Speaker
from generators.examples import Example, Spoken
from generators.observer import Observer
from generators.vlm import marking, prompts
from generators.vlm.endpoints import KEY, redacted
from generators.vlm.replies import CUT_OFF, FAULTS, Reply

MAX_TOKENS = 256
MOST_LOGGED = 10

Replies = Mapping[str, Sequence[Reply]]
"""One system's replies, by example id."""


class VisionSpeaker(Speaker):
    """A family of speakers, named PREFIX:MODEL. A subclass gets the replies, and hands them to `spoken`."""

    kind = "vision-language model"
    decodes = needs_pictures = True
    parameters: Mapping[str, Parameter] = {
        "prompt": Parameter(
            "Prompt",
            "brief (the default), detailed, or your own words, which a command reads from a file.",
            read=prompts.read_prompt,
        ),
        "mark": Parameter(
            "Marking",
            "box (the default) draws a red box; crop shows the target alone.",
            lambda: marking.MARKS,
        ),
        "max_tokens": Parameter("Longest reply", f"In tokens. By default, {MAX_TOKENS}."),
    }

    @property
    def model_name(self) -> str:
        return self.name.partition(":")[2]

    def origin(self, request: Request) -> dict[str, Any]:
        if not self.model_name.isprintable() or self.model_name.split() != [self.model_name]:
            raise InputError(f"Name a model with no spaces, as in {self.prefix}MODEL.", field="model")
        if self.mark(request) not in marking.MARKS:
            raise InputError(Option("mark"), f" must be {' or '.join(marking.MARKS)}.")
        if any(redacted(text) != text for text in (self.name, self.prompt(request))):
            raise InputError(f"The model's name and the prompt are stored, so they cannot hold {KEY}.")
        if not request.dataset.targets.filter(split=request.split).exclude(object__picture__file="").exists():
            add = Remedy("Run import_dataset again with --images.", "Add its pictures under Data.")
            raise InputError(
                f"A {self.kind} needs pictures, and {request.split} of {request.dataset} has none. ", add
            )
        asked = prompts.recorded(request.options["prompt"] or "brief", self.mark(request))
        return {"speaker": self.name, **asked, "max_tokens": self.max_tokens(request)}

    def mark(self, request: Request) -> str:
        return request.options["mark"] or "box"

    def prompt(self, request: Request) -> str:
        return prompts.prompt_text(request.options["prompt"] or "brief", self.mark(request))

    def max_tokens(self, request: Request) -> int:
        return whole_number(request, "max_tokens", default=MAX_TOKENS, most=100_000)

    def picture(self, example: Example, request: Request) -> Image.Image:
        return marking.marked(example, self.mark(request), default_storage.open)

    def spoken(
        self, replies: Sequence[Replies], revision: str, observer: Observer, notes: Sequence[str] = ()
    ) -> Spoken:
        """Turn each system's replies into expressions, and count those that are none."""
        tallies = [_tally(each) for each in replies]
        _log_faults(replies, observer)
        said = [*notes, replies_in_words(tallies)]
        if any(each[CUT_OFF] for each in tallies):
            said.append(
                Message("Raise ", Option("max_tokens", "Longest reply"), " if replies need more room.")
            )
        sets = [{name: _texts(each) for name, each in system.items()} for system in replies]
        if not any(text for system in sets for texts in system.values() for text in texts):
            raise InputError("No reply was a description, so nothing was stored. ", Message(" ").join(said))
        return Spoken(sets, {"revision": revision}, tallies, said)


def whole_number(request: Request, name: str, *, default: int, most: int) -> int:
    given = request.options[name] or str(default)
    if not (given.isdecimal() and len(given) < 10 and 1 <= int(given) <= most):
        raise InputError(Option(name), f" must be a whole number from 1 to {most:,}.")
    return int(given)


def _texts(replies: Sequence[Reply]) -> list[str]:
    """Store a failed reply as an empty text. To leave its target out would flatter the model."""
    return ["" if each.fault else each.text for each in replies]


def _tally(replies: Replies) -> dict[str, Any]:
    every = [reply for each in replies.values() for reply in each]
    faults = Counter(each.fault for each in every)
    return {
        "replies": len(every),
        **{fault: faults[fault] for fault in FAULTS},
        "mention_mark": sum(bool(mark_words_in(text)) for text in _texts(every)),
        "fingerprints": sorted({each.fingerprint for each in every} - {""}),
    }


def _log_faults(replies: Sequence[Replies], observer: Observer) -> None:
    failed = [(name, one) for system in replies for name, each in system.items() for one in each if one.fault]
    for name, reply in failed[:MOST_LOGGED]:
        words = (reply.refusal or reply.text)[:200]
        observer.log(f"The reply for target {name} is {str(reply.fault).replace('_', ' ')}: {words!r}")
