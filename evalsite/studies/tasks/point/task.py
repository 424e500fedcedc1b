"""Click the described object, or say that nothing fits or that several do."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal

from django.utils.translation import gettext, gettext_noop

from evalsite.corpus.models import Object
from evalsite.crowd.design import Preset, Text
from evalsite.crowd.errors import invalid
from evalsite.studies.masks import JudgedByMask, shapes_of
from evalsite.studies.models import Stimulus, StudyTarget
from evalsite.studies.simulation.persona import Persona
from evalsite.studies.tasks.base import Answers
from evalsite.studies.tasks.search import NONE, SEVERAL, Search, advice_on

if TYPE_CHECKING:
    from analysis.masks import Shapes

INSTRUCTIONS = gettext_noop(
    "You will see a picture and a description of one thing in it. Click or tap on that thing, well inside "
    "its outline.\n\n"
    "If the description fits several things equally well, do not guess: choose “Several fit”. If it fits "
    "nothing, choose “Nothing fits”. Those are useful answers too."
)
IRRELEVANT = {
    "name": "irrelevant",
    "text": gettext_noop("Mark the words that are not needed to pick out the intended object."),
    "type": "words",
    "better": "low",
}
"""The preset's question. Ma et al. (2025) report the share of such words."""

LARGEST_CHECK = 0.2
"""The share of its picture that a check's box may cover, since random clicks hit a larger one too often."""
CENTRE = (0.4, 0.6)
"""The middle of a picture, as shares of its sides. A check's box stays out of it."""
DECLINERS = {"several fit": SEVERAL, "nothing fits": NONE}
AIMS = 30
"""How often a simulated worker aims at a thin object, before they click wherever they are."""


class Point(Search, JudgedByMask):
    task: Literal["point"]
    title: Text = gettext_noop("Click what is described")
    instructions: Text = INSTRUCTIONS

    preset = Preset(
        "Click the object",
        "Workers click what a description picks out, or say that nothing or several fit, and then mark its "
        "irrelevant words. This follows the RefOI study.",
    )
    place, spammers = "point", ("random", "centre", *DECLINERS)
    measure_names = ("accuracy", "task_success", "hit", "wrong", "ambiguous", "not_found", "seconds_to_point")
    spare_picture: ClassVar = (
        "a described object that covers at most a fifth of it, and stands clear of the centre and of others "
        "of its kind"
    )

    @classmethod
    def preset_keys(cls, systems: list[str]) -> dict[str, Any]:
        return super().preset_keys(systems) | {"questions": [IRRELEVANT]}

    def accept_place(self, target: StudyTarget, answer: dict[str, Any]) -> dict[str, Any]:
        if (point := answer.get("point")) is None:
            if "point" not in answer or answer.get("reason") not in (NONE, SEVERAL):
                raise invalid(gettext("Mark the object first, or choose “Nothing fits” or “Several fit”."))
            return self.declined(answer["reason"])
        if not isinstance(point, list) or len(point) != 2 or any(type(n) not in (int, float) for n in point):
            raise invalid("A point is two numbers: x and y.")
        # NaN fails every comparison, so it is refused here too.
        if not (0 <= point[0] <= target.width and 0 <= point[1] <= target.height):
            raise invalid("The point must lie inside the picture.")
        return {"point": [float(n) for n in point]}

    def declined(self, reason: str) -> dict[str, Any]:
        return {"point": None, "reason": reason}

    def confusable(self, thing: Object, others: list[Object]) -> list[list[float]]:
        """Rule out a target that a blind click would hit, by giving its own box."""
        sides = ((thing.x, thing.width, thing.picture.width), (thing.y, thing.height, thing.picture.height))
        is_central = all(a < CENTRE[1] * side and a + n > CENTRE[0] * side for a, n, side in sides)
        is_large = thing.width * thing.height > LARGEST_CHECK * thing.picture.width * thing.picture.height
        return [thing.box] if is_central or is_large else super().confusable(thing, others)

    def marks(self, stimulus: Stimulus, answers: Answers) -> list[bool]:
        point = answers["point"]["point"]
        return [point is not None and 0 in shapes_of(stimulus.target).under(point)]

    def feedback(self, stimulus: Stimulus, answers: Answers) -> dict[str, Any]:
        given, [passed] = answers["point"], self.marks(stimulus, answers)
        if passed:
            message = gettext("You found the object.")
        elif given["point"] is None:
            message = advice_on(given["reason"])
        else:
            message = gettext("The dashed box shows what was meant. Aim well inside the object itself.")
        shown = {"text": stimulus.texts[0], "point": given["point"], "target": stimulus.target.box}
        return shown | {"passed": passed, "message": message}

    def resolved(self, shapes: "Shapes", answers: Answers) -> Answers:
        given = answers["point"]
        return {"chosen": shapes.chosen(given["point"]) if given["point"] else given["reason"]}

    def agreement(self, one: Answers, other: Answers) -> float:
        """Two workers agree if they chose the same object, or the background, or gave the same reason."""
        return float(one["chosen"] == other["chosen"])

    def honest_place(self, meant: list[float], target: StudyTarget, persona: Persona) -> list[float]:
        shapes, (x, y, width, height) = shapes_of(target), meant
        for _ in range(AIMS):
            across, down = persona.random.triangular(), persona.random.triangular()
            point = [_within(x + across * width, target.width), _within(y + down * height, target.height)]
            if any(shapes.boxes[each] == meant for each in shapes.under(point)):
                break
        return point

    def careless_answer(self, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        if persona.kind in DECLINERS:
            return self.declined(DECLINERS[persona.kind])
        reach = CENTRE if persona.kind == "centre" else (0, 1)
        return {"point": [side * persona.random.uniform(*reach) for side in (target.width, target.height)]}


def _within(place: float, side: int) -> float:
    return min(max(round(place, 1), 0), side)
