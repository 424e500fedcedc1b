"""Draw a box around the described object, then rate the description (Panagiaris et al., section 6.3)."""

from typing import Any, ClassVar, Literal, Self

from django.utils.translation import gettext, gettext_noop
from pydantic import Field, model_validator

from analysis.boxes import iou
from evalsite.corpus.models import Object
from evalsite.crowd.design import InvalidKey, Label, Preset, Text
from evalsite.crowd.errors import invalid
from evalsite.crowd.languages import SHIPPED
from evalsite.crowd.languages.wording import Wording
from evalsite.studies.gold_items import CHECK_IOU
from evalsite.studies.models import Stimulus, StudyTarget
from evalsite.studies.questions import AnyQuestion
from evalsite.studies.questions.base import Question
from evalsite.studies.questions.scale.question import Scale
from evalsite.studies.simulation.persona import Persona
from evalsite.studies.tasks.base import Answers
from evalsite.studies.tasks.search import NONE, SEVERAL, STRAIGHT_LINER, Search, advice_on

INSTRUCTIONS = gettext_noop(
    "You will see a picture and a short description of one thing in it. Draw a box that fits closely around "
    "the whole of that thing.\n\n"
    "If the description fits several things, choose the one that it fits best. If it fits nothing, say that "
    "you can't find it: that is a useful answer too."
)
INSTRUCTIONS_WITH_SEVERAL = gettext_noop(
    "You will see a picture and a short description of one thing in it. Draw a box that fits closely around "
    "the whole of that thing.\n\n"
    "If the description fits several things equally well, do not guess: choose “Several fit”. If it fits "
    "nothing, say that you can't find it. Those are useful answers too."
)

QUESTIONS: list[Question] = [
    Scale(name="grammaticality", text=gettext_noop("The description is grammatically correct.")),
    Scale(
        name="main_aspects",
        text=gettext_noop("The description does not describe the main attributes correctly."),
        better="low",
    ),
    Scale(
        name="correctness",
        text=gettext_noop("The description does not include extraneous or incorrect information."),
    ),
    Scale(
        name="naturalness",
        text=gettext_noop("It sounds like a person wrote this description."),
        scale="yes-no",
    ),
]

IOU = 0.5
HITS = [("iou", "overlaps the target enough"), ("best-match", "fits the target best")]

CENTRE_BOXES = (1, 3 / 4, 1 / 2, 1 / 3)
"""As shares of the picture's sides. None of them may pass a check."""

# Annotated boxes can pass the picture's edge by a rounding error, and so can drawn ones.
EDGE_TOLERANCE = 1


class Locate(Search):
    task: Literal["locate"]
    title: Text = gettext_noop("Find what is described")
    instructions: Text = INSTRUCTIONS
    hit: Literal["iou", "best-match"] = "iou"
    iou: float = Field(default=IOU, gt=0, le=1)
    several_fit: bool = False
    questions: list[AnyQuestion] = QUESTIONS

    optional = Search.optional | {"several_fit"}
    preset = Preset(
        "Find the object",
        "Workers draw a box around what a description picks out, then rate it. The paper's main protocol.",
    )
    labels = Search.labels | {
        "Rules": {
            "hit": Label("A box is a hit if it", choices=HITS),
            "iou": Label("Overlap needed", "Intersection over union, from 0 to 1."),
            "several_fit": Label("Offer “Several fit”", "It is a miss, and is reported as ambiguous."),
        },
    }
    measure_names = ("task_success", "accuracy", "hit", "not_found", "seconds_to_locate")
    place, spammers = "box", ("random", "whole picture", "centre", "can't find", STRAIGHT_LINER)
    spare_picture: ClassVar = "a described object that stands clear of the centre and of others of its kind"

    @model_validator(mode="before")
    @classmethod
    def _instructions_suit_the_choices(cls, keys: Any) -> Any:
        """Swap one built-in text for the other, since a form sends the one that it showed."""
        if not isinstance(keys, dict):
            return keys
        english = [INSTRUCTIONS, INSTRUCTIONS_WITH_SEVERAL]
        wording = Wording({"language": keys["language"]} if keys.get("language") in SHIPPED else {})
        for built_in in (english, [wording.find(text) or text for text in english]):
            if keys.get("instructions", INSTRUCTIONS) in built_in:
                return keys | {"instructions": built_in[keys.get("several_fit") is True]}
        return keys

    @model_validator(mode="after")
    def _threshold_is_used(self) -> Self:
        if self.hit != "iou" and self.iou != IOU:
            raise InvalidKey('the threshold iou goes with hit = "iou"', field="iou")
        return self

    @model_validator(mode="after")
    def _ambiguous_is_free(self) -> Self:
        """Without `several_fit`, that name has always been open to a question."""
        if self.several_fit and any(each.name == "ambiguous" for each in self.questions):
            raise InvalidKey("with several_fit, no question may be named 'ambiguous'", field="questions")
        return self

    @property
    def offers_several(self) -> bool:
        return self.several_fit

    def accept_place(self, target: StudyTarget, answer: dict[str, Any]) -> dict[str, Any]:
        if "box" not in answer or answer.get("reason") not in (None, NONE, *[SEVERAL] * self.several_fit):
            raise invalid(gettext("Draw a box, or say that you can't find it."))
        if answer["box"] is None:
            return self.declined(answer.get("reason") or NONE)
        return {"box": _box(answer["box"], target)}

    def declined(self, reason: str) -> dict[str, Any]:
        return {"box": None, "reason": reason} if reason == SEVERAL else {"box": None}

    def confusable(self, thing: Object, others: list[Object]) -> list[list[float]]:
        """The target is not marked, so what matters is that a drawn box does not pass by luck."""
        width, height = thing.picture.width, thing.picture.height
        centred = [[width * (1 - s) / 2, height * (1 - s) / 2, width * s, height * s] for s in CENTRE_BOXES]
        return super().confusable(thing, others) + centred

    def marks(self, stimulus: Stimulus, answers: Answers) -> list[bool]:
        return [_overlap(answers["locate"]["box"], stimulus.target.box) >= CHECK_IOU]

    def feedback(self, stimulus: Stimulus, answers: Answers) -> dict[str, Any]:
        box, target = answers["locate"]["box"], stimulus.target.box
        overlap = _overlap(box, target)
        if box is None:
            message = advice_on(answers["locate"].get("reason", NONE))
        elif overlap >= max(self.iou, IOU):
            message = gettext("You found the object, and your box fits it.")
        elif overlap >= CHECK_IOU:
            message = gettext(
                "You found the object. Try to fit your box more closely, as the dashed one does."
            )
        else:
            message = gettext(
                "The dashed box shows what was meant. Fit your box closely around the whole of it."
            )
        shown = {"text": stimulus.texts[0], "box": box, "target": target}
        return shown | {"passed": overlap >= CHECK_IOU, "message": message}

    def agreement(self, one: Answers, other: Answers) -> float:
        first, second = one["locate"], other["locate"]
        return float(first == second or _overlap(first["box"], second["box"]) >= IOU)

    def honest_place(self, meant: list[float], target: StudyTarget, persona: Persona) -> list[float]:
        """Draw around an object with a slightly unsteady hand."""
        x, y, width, height = meant
        left, right = _edges(x, width, target.width, persona)
        top, bottom = _edges(y, height, target.height, persona)
        return [left, top, right - left, bottom - top]

    def careless_answer(self, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        return {"box": _careless_box(target.width, target.height, persona)}


def _overlap(one: list[float] | None, other: list[float] | None) -> float:
    return iou(one, other) if one and other else 0


def _box(box: Any, target: StudyTarget) -> list[float]:
    if not isinstance(box, list) or len(box) != 4 or any(type(n) not in (int, float) for n in box):
        raise invalid("A box is four numbers: x, y, width and height.")
    for start, length, side in ((box[0], box[2], target.width), (box[1], box[3], target.height)):
        limit = side + EDGE_TOLERANCE
        # NaN fails every comparison, so it is refused here too.
        if not (-EDGE_TOLERANCE <= start < side and 0 < length <= limit and start + length <= limit):
            raise invalid("The box must have a width and a height, and lie inside the picture.")
    return [float(n) for n in box]


def _edges(start: float, length: float, side: int, persona: Persona) -> tuple[int, int]:
    first, last = (round(edge + persona.random.gauss(0, 0.04 * length)) for edge in (start, start + length))
    first = min(max(first, 0), side - 1)
    return first, min(max(last, first + 1), side)


def _careless_box(width: int, height: int, persona: Persona) -> list[float] | None:
    if persona.kind == "can't find":
        return None
    if persona.kind == "whole picture":
        return [0, 0, width, height]
    random = persona.random
    wide, high = (side * random.uniform(0.15, 0.7) for side in (width, height))
    across, down = (0.5, 0.5) if persona.kind == "centre" else (random.random(), random.random())
    return [(width - wide) * across, (height - high) * down, wide, high]
