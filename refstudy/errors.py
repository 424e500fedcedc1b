"""What the library raises, and how it warns."""

import sys
import warnings
from types import FrameType


class Error(Exception):
    """Whatever Refstudy refuses or fails to do. Its message names the cause, and what to do about it."""

    __module__ = "refstudy"


class RefstudyWarning(UserWarning):
    """The work was done, but something about it needs a look."""

    __module__ = "refstudy"


def warn(message: str) -> None:
    """Warn in the name of the user's own line of code."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("refstudy", "pydantic"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RefstudyWarning, stacklevel=level)
