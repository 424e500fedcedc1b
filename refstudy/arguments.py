"""Checking a call's arguments, as a command's parser checks its words."""

import inspect
import reprlib
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Literal, ParamSpec, TypeVar

from pydantic import AfterValidator, ConfigDict, ValidationError, validate_call

from refstudy.errors import Error

P = ParamSpec("P")
R = TypeVar("R")

File = Annotated[str | Path, AfterValidator(lambda path: Path(path).expanduser())]
Names = Annotated[str | list[str], AfterValidator(lambda given: [given] if isinstance(given, str) else given)]
"""One name or several, which arrive as a list."""
Ids = Literal["ref", "ann"]
Placeholders = Literal["empty", "text"]


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Hold the arguments to the function's annotations. Those that it lacks or needs raise TypeError."""
    signature = inspect.signature(function)
    validated = validate_call(config=ConfigDict(arbitrary_types_allowed=True, defer_build=True))(function)

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        signature.bind(*arguments, **keywords)
        try:
            return validated(*arguments, **keywords)
        except ValidationError as error:
            raise Error(f"{function.__name__}: {_fault(error, list(signature.parameters))}") from None

    return call


def _fault(error: ValidationError, names: list[str]) -> str:
    place = error.errors()[0]["loc"][0]
    faults = [each for each in error.errors() if each["loc"][0] == place]
    # A union has a fault for each of its types, and one within a list is that of the type which was meant.
    fault = max(faults, key=lambda each: sum(isinstance(step, int) for step in each["loc"]))
    name = names[min(place, len(names) - 1)] if isinstance(place, int) else place
    return f"`{name}` cannot take {reprlib.repr(fault['input'])}. {fault['msg']}."
