"""Logs that say what went wrong and where, and never to whom.

Addresses hold join keys, sign-in tokens and workers' ids, and an exception's message can quote any value.
A worker's id can look like anything, so nothing is printed unless it is known to be harmless.
"""

import logging
import re
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

OURS = str(Path(__file__).parents[1])
WITHHELD = "..."
# In Celery's lines: which task, and how it ended.
TASK_FIELDS = ("name", "description")
# A last net, for text that was put together before it was logged.
KEY_LIKE = re.compile(r"(?<=/[sgr]/)[^\s<]\S*|(?<=/accounts/link/)[^\s<]\S*|[\w:-]*[0-9a-f]{32}[\w:-]*")


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {_message(record)}"]
        if record.exc_info and record.exc_info[1]:
            lines += _trace(record.exc_info[1], set())
        return "\n".join(lines)


def log_uncaught() -> None:
    """For a process that runs unattended, whose standard error is a log."""

    def log(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            logging.getLogger(__name__).error("Uncaught exception", exc_info=error)

    sys.excepthook = lambda _kind, error, _trace: log(error)
    threading.excepthook = lambda uncaught: log(uncaught.exc_value)
    sys.unraisablehook = lambda uncaught: log(uncaught.exc_value)


def _message(record: logging.LogRecord) -> str:
    if request := getattr(record, "request", None):
        route = getattr(getattr(request, "resolver_match", None), "route", WITHHELD)
        return f"{getattr(record, 'status_code', 500)} for {getattr(request, 'method', '')} /{route}"
    is_ours = record.pathname.startswith(OURS)
    text, given = str(_shown(record.msg, as_text=True)), record.args
    try:
        if isinstance(given, tuple) and given:
            text %= tuple(_shown(value, as_text=is_ours) for value in given)
        elif isinstance(given, dict):
            text %= {
                key: _shown(value, as_text=is_ours or key in TASK_FIELDS) for key, value in given.items()
            }
    except (TypeError, ValueError, KeyError):
        pass
    # Below their first line, asyncio's reports quote the exception.
    return KEY_LIKE.sub(WITHHELD, text.strip().partition("\n")[0])


def _shown(value: object, *, as_text: bool) -> object:
    if isinstance(value, BaseException):
        return _summary(value)
    return value if as_text or isinstance(value, int | float) else WITHHELD


def _trace(error: BaseException, seen: set[int]) -> list[str]:
    seen.add(id(error))
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    earlier = [cause, *(error.exceptions if isinstance(error, BaseExceptionGroup) else ())]
    lines = [line for each in earlier if each and id(each) not in seen for line in _trace(each, seen)]
    frames = "".join(traceback.format_tb(error.__traceback__))
    return [*lines, f"Traceback (most recent call last):\n{frames}{_summary(error)}"]


def _summary(error: BaseException) -> str:
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    reason = _reason(error)
    return f"{name}: {reason}" if reason else name


def _reason(error: Any) -> str | None:
    if isinstance(error, OSError):
        return error.strerror if isinstance(error.errno, int) else None
    if isinstance(error, ImportError | NameError):
        return str(error)
    if isinstance(error, AttributeError):
        return error.name
    if type(error).__module__.startswith("psycopg"):
        # PostgreSQL's own errors have a class each. One without a state is about the connection.
        is_connection = type(error).__name__ == "OperationalError" and error.sqlstate is None
        return str(error).partition("\n")[0] if is_connection else error.diag.constraint_name
    return getattr(error, "sqlite_errorname", None)
