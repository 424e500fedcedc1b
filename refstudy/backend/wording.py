"""Rewording the commands' messages for somebody who called a method."""

import re

from analysis.messages import message_of
from evalsite.cli.usage import COMMANDS

FRAME = "the data frame"
"""The name of the temporary file that a frame's rows are read from."""
FRAMES_FOLDER = "refstudy-frame-"

SWITCHES = "confirm|dry-run|queue|reopen|replace|skip-review|sweep"
RENAMED = {"from": "start", "from-dataset": "start_dataset"}
CHOICES = r"(?:xywh|xyxy|cxcywh)[a-z0-9-]*|ann|empty|geometry|miss|none|ref|siglip|skip|text"
NAMES = "|".join(name for group in COMMANDS.values() for name in group)
# Whatever is quoted is the user's own text or a whole command, and matches first so that it stays as it is.
PARTS = re.compile(
    rf"""(?<!\w)'[^'\n]*'(?!\w)|"[^"\n]*"|`(?P<command>(?:{NAMES})\b[^`]*)`|`(?!--)[^`]*`"""
    rf"|(?<![^\s(])`?--(?:(?P<switch>{SWITCHES})(?![\w-])"
    rf"|(?P<flag>[a-z][a-z-]*)(?: (?P<choice>{CHOICES})\b| [A-Z]{{3,}}\b)?)`?"
)


def in_python(text: str | Exception) -> str:
    """Write flags as keywords, and a command's name as it is typed in a terminal."""
    said = re.sub(rf"/\S*/{FRAMES_FOLDER}\w+/", "", message_of(text))
    said = said.replace(" (REFSTUDY_HOME).", ".").replace("he same command", "he same call")
    return PARTS.sub(_reworded, said)


def _reworded(found: re.Match[str]) -> str:
    if found["command"]:
        return f"`refstudy {found['command']}`"
    if not (flag := found["switch"] or found["flag"]):
        return found[0]
    keyword = RENAMED.get(flag, flag.replace("-", "_"))
    value = "=True" if found["switch"] else f'="{found["choice"]}"' if found["choice"] else ""
    return f"`{keyword}{value}`"
