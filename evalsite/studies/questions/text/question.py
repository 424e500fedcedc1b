"""Free text, which may be optional."""

import re
from typing import Any, Literal

from pydantic import Field

from evalsite.crowd.design import Label
from evalsite.crowd.errors import invalid
from evalsite.studies.questions.base import PACE, Question, Seconds, Texts
from evalsite.studies.simulation.persona import Persona

LONGEST = 2000
# Neither PostgreSQL nor a spreadsheet can hold all of these. A worker cannot see them, so they are dropped.
UNSTORABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class FreeText(Question):
    type: Literal["text"]
    required: bool = False
    max_length: int = Field(default=500, ge=1, le=LONGEST)
    seconds: Seconds = 15.0

    title = "Free text"
    labels = PACE | {
        "max_length": Label("Longest answer", f"In characters, up to {LONGEST:,}."),
        "required": Label("An answer is required", "What workers write can identify them."),
    }

    def for_worker(self, texts: Texts = ()) -> dict[str, Any]:
        return super().for_worker(texts) | {"required": self.required, "max_length": self.max_length}

    def accept(self, value: Any, texts: Texts = ()) -> str:
        if not isinstance(value, str):
            raise invalid(f"The answer to {self.name} must be text.")
        written = UNSTORABLE.sub("", value).strip()
        if self.required and not written:
            raise invalid(f"The answer to {self.name} must not be empty.")
        if len(written) > self.max_length:
            raise invalid(f"The answer to {self.name} may have {self.max_length} characters at most.")
        return written

    def simulate(self, persona: Persona, fit: float, texts: Texts = ()) -> str:
        said = "Simulated: it fits." if fit > 0.5 else "Simulated: it does not fit."
        return said[: self.max_length] if self.required or persona.random.random() > 0.2 + 0.7 * fit else ""

    def spam(self, place: float) -> str:
        return "x" * self.required
