"""What a vision-language model is asked about a target."""

import codecs
from pathlib import Path

from analysis.messages import Option
from generators.errors import GeneratorError

MOST_CHARACTERS = 8000

_SETTINGS = {
    "box": "One object in this picture has a red rectangle drawn around it. A listener sees the same "
    "picture without the rectangle, so never mention it.",
    "crop": "This picture shows one object, cut out of a larger scene. A listener sees the whole scene, so "
    "never mention the cutting.",
}
PROMPTS = {
    "brief": "Write the shortest English noun phrase that lets the listener pick out this object and no "
    "other. Answer with the phrase alone.",
    "detailed": "Write one English noun phrase that lets the listener pick out this object and no other. Say "
    "what it is, what it looks like, and whatever else tells it from similar objects. Answer with the phrase "
    "alone.",
}


def prompt_text(prompt: str, mark: str) -> str:
    """Give the words that are sent, from a built-in prompt's name or from the user's own words."""
    if prompt.lower() in PROMPTS:
        return f"{_SETTINGS[mark]} {PROMPTS[prompt.lower()]}"
    text = "\n".join(prompt.splitlines()).strip()
    if not 0 < len(text) <= MOST_CHARACTERS:
        raise GeneratorError(Option("prompt"), f" must have from 1 to {MOST_CHARACTERS:,} characters.")
    if any(each < " " and each not in "\n\t" for each in text):
        raise GeneratorError(Option("prompt"), " must be plain text, with no control characters.")
    return text


def recorded(prompt: str, mark: str) -> dict[str, str]:
    """Give what a system's origin records of the prompt and the marking."""
    name = prompt.lower() if prompt.lower() in PROMPTS else "own"
    return {"prompt": name, "prompt_text": prompt_text(prompt, mark), "mark": mark}


def read_prompt(given: str) -> str:
    """Give a built-in prompt's name as it is, and for any other name the text of that file."""
    if given in PROMPTS:
        return given
    try:
        with Path(given).expanduser().open("rb") as file:
            content = file.read(4 * MOST_CHARACTERS + 8)
            is_whole = not file.read(1)
        if not is_whole:
            raise GeneratorError(f"{given}: a prompt can have {MOST_CHARACTERS:,} characters at most.")
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_wide else "utf-8-sig").strip()
    except OSError as error:
        choices = f" must be {', '.join(PROMPTS)} or a text file. Cannot read {given}: {error.strerror}."
        raise GeneratorError(Option("prompt"), choices) from None
    except UnicodeError:
        raise GeneratorError(f"{given}: the prompt is not text in UTF-8. Save it as that.") from None
    if not text:
        raise GeneratorError(f"{given}: the prompt is empty.")
    return text
