"""Asking a vision-language model which of a picture's numbered objects an expression means."""

import json
import re
from functools import partial

from PIL import Image, ImageDraw, ImageFont

from generators.examples import Box, Example, OpenPicture
from generators.queries import Choice, Query
from generators.vlm.chat import Question
from generators.vlm.marking import edges, read_scene, shrunk
from generators.vlm.replies import Reply

PROMPT = (
    "The picture has numbered boxes. Their left, top, right and bottom edges, in percent of the picture, "
    "are:\n{boxes}\nSomebody described the object in one of them as {text}. Which box is it? Answer with "
    "its number only."
)
PARAMETERS = {"temperature": 0, "max_tokens": 1024}
"""The limit leaves room for a model that thinks first."""
VERSION = 1
"""Raise it whenever a scene would look different or a reply be read differently, since results are kept."""
COLOURS = ("#d00000", "#0040ff", "#007a00", "#b000b0", "#b35900", "#007c89", "#000000")


def question_for(query: Query, open_picture: OpenPicture) -> Question:
    lines = [f"Box {at}: {_in_percent(each.box, query)}" for at, each in enumerate(query.things, 1)]
    prompt = PROMPT.format(boxes="\n".join(lines), text=json.dumps(query.text, ensure_ascii=False))
    boxes = [list(each.box) for each in query.things]
    key = ["numbered", VERSION, query.picture, query.width, query.height, boxes]
    picture = partial(numbered, query, open_picture)
    return Question(prompt, key, picture, PARAMETERS, reduced=partial(_number_alone, query))


def _number_alone(query: Query, reply: Reply) -> Reply:
    """Drop a reply's words. They may quote a player's text, and a withdrawal does not reach the cache."""
    chosen = choice_in(reply, query).chosen
    return reply._replace(content="" if chosen is None else str(chosen + 1), refusal="")


def _in_percent(box: Box, query: Query) -> list[int]:
    x, y, width, height = box
    sides = [query.width, query.height] * 2
    return [round(100 * edge / side) for edge, side in zip((x, y, x + width, y + height), sides, strict=True)]


def numbered(query: Query, open_picture: OpenPicture) -> Image.Image:
    """Draw every object's box, and then the numbers, each moved aside if it would cover another."""
    scene = Example(f"in {query.picture}", query.picture, query.width, query.height, query.things[0], ())
    picture = shrunk(read_scene(scene, open_picture))
    pen, size = ImageDraw.Draw(picture), max(12, max(picture.size) // 36)
    font, boxes = ImageFont.load_default(size), [edges(each.box, scene, picture) for each in query.things]
    for at, (left, top, right, bottom) in enumerate(boxes):
        pen.rectangle((left, top, right - 1, bottom - 1), outline=COLOURS[at % len(COLOURS)], width=2)
    placed: list[tuple[int, int]] = []
    width, height = round(font.getlength(str(len(boxes)))) + 4, size + 4
    # The largest objects come first, and so keep their corners.
    for at, (left, top, *_) in sorted(enumerate(boxes), key=lambda each: each[1][1] - each[1][3]):
        x, y = min(left, picture.width - width), min(top, picture.height - height)
        while any(abs(x - a) < width and abs(y - b) < height for a, b in placed):
            x += 2 if left < picture.width - 3 * width else -2
        placed.append((x, y))
        pen.rectangle((x, y, x + width, y + height), fill=COLOURS[at % len(COLOURS)])
        pen.text((x + 2, y), str(at + 1), "white", font)
    return picture


def choice_in(reply: Reply, query: Query) -> Choice:
    """Read a reply. It counts only if it is whole, and holds just one number, which is a box's."""
    numbers = set(re.findall(r"-?[0-9]+(?:[.,][0-9]+)?", reply.text))
    places = {str(at + 1): at for at in range(len(query.things))}
    return Choice(places.get(numbers.pop()) if len(numbers) == 1 and not reply.fault else None)
