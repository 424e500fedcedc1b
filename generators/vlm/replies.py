"""What a vision-language model answered, and whether that is a description at all."""

import re
from typing import NamedTuple

REFUSED, EMPTY, CUT_OFF = FAULTS = ("refused", "empty", "cut_off")

_THINKING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_QUOTED = re.compile(r'["“]([^"“”]*)["”]\.?')
# English and model-labelled. Most models refuse in ordinary text, which the protocol does not mark.
_REFUSAL = re.compile(
    r"(?:i'?m |i am )?sorry(?:[,.!]| but| i\b)|i apologi[sz]e|as an ai\b|(?:unfortunately,? )?"
    r"i(?: can'?t| can ?not| won't| will not| must decline|(?:'?m| am) (?:unable|not able))\b",
    re.IGNORECASE,
)


class Reply(NamedTuple):
    content: str
    """As the model wrote it."""
    finish: str = "stop"
    """Why it ended, in the chat protocol's words: `length` if it ran out of tokens."""
    refusal: str = ""
    model: str = ""
    """What the server calls the model that answered, which often names a revision."""
    fingerprint: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None

    @property
    def text(self) -> str:
        """The answer on one line, without the model's thinking or quotation marks around the whole."""
        line = " ".join(_UNPRINTABLE.sub(" ", _THINKING.sub("", self.content)).split())
        return quoted[1].strip() if (quoted := _QUOTED.fullmatch(line)) else line

    @property
    def fault(self) -> str | None:
        """Which of FAULTS keeps this from being used, if any does."""
        declines = _REFUSAL.match(self.text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
        if self.refusal or self.finish == "content_filter" or declines:
            return REFUSED
        if self.finish == "length":
            return CUT_OFF
        return None if any(map(str.isalnum, self.text)) else EMPTY
