"""Reading and writing study and game files, with errors that name the key."""

import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
from django.utils.text import capfirst
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from analysis.messages import Message, message_of
from evalsite.crowd.design import StoredDesign
from evalsite.crowd.languages import ENGLISH, po
from evalsite.crowd.languages.catalogue import Catalogue, checked_code
from evalsite.errors import InputError

Keys = TypeVar("Keys", bound=BaseModel)
SIZED_TWICE = "Give either detect or targets, since the number of targets is worked out from detect."


def file_text(design: StoredDesign) -> str:
    """Write out every key, so that the file means the same after an upgrade."""
    keys = design.model_dump(exclude_none=True, exclude={*design.derived, "frozen_catalogue"})
    # In a string of several lines, TOML turns CR LF into LF.
    return tomli_w.dumps(keys, multiline_strings="\\r" not in repr(keys))


def read_keys(path: Path) -> dict[str, Any]:
    """Read a file's keys, with the content of the catalogue that it names in place of the name."""
    try:
        keys = keys_in(path.read_bytes())
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error
    if isinstance(name := keys.get("catalogue"), str):
        keys["catalogue"] = read_catalogue(path.parent / name, str(keys.get("language", ENGLISH)))
    return keys


def read_catalogue(path: Path, language: str) -> Catalogue:
    try:
        checked_code(language)
    except ValueError as error:
        raise InputError(f"language: {error}.", field="language") from error
    try:
        with path.open("rb") as file:
            return po.read_po(file.read(po.LARGEST + 1), language)
    except (OSError, ValueError, InputError) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else error
        raise InputError(f"{path}: {cause}", field="catalogue") from error


def keys_in(content: bytes) -> dict[str, Any]:
    try:
        keys = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("This is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid TOML: {error}.") from error
    # A stored design has both, so the design's own rules cannot refuse this.
    if {"task", "detect", "targets"} <= keys.keys():
        raise InputError(SIZED_TWICE, field="targets")
    return keys


def checked(shape: type[Keys], keys: Mapping[str, Any], question_keys: Sequence[str] = ()) -> Keys:
    try:
        return shape.model_validate(keys)
    except ValidationError as error:
        known, problems = list(shape.model_fields), error.errors()
        causes = " ".join(explain(problem, known, question_keys) for problem in problems)
        raise InputError(causes, field=key_at_fault(problems[0])) from error


def key_at_fault(problem: ErrorDetails) -> str | None:
    raised = problem.get("ctx", {}).get("error")
    return str(problem["loc"][0]) if problem["loc"] else getattr(raised, "field", None)


def explain(problem: ErrorDetails, known: Sequence[str], question_keys: Sequence[str] = ()) -> Message:
    path = problem["loc"]
    place = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in path)
    cause: str = message_of(problem.get("ctx", {}).get("error", problem["msg"]))
    if problem["type"] == "missing":
        cause = "this key is required"
    elif problem["type"] == "string_pattern_mismatch":
        cause = "use up to 40 lower-case letters, digits and _, starting with a letter"
    elif problem["type"] == "extra_forbidden":
        nested = len(path) > 1
        close = get_close_matches(str(path[-1]), question_keys if nested else known, n=1)
        if nested and path[-1] in known:
            cause = "this key of the study must stand above the first [[questions]]"
        else:
            cause = "there is no such key" + (f" (did you mean {close[0]}?)" if close else "")
    first, *rest = message_of(cause).parts
    return Message(
        f"{place}: {first}" if place else capfirst(str(first)), *rest, "" if cause.endswith(".") else "."
    )
