"""Messages that were written for the commands, in the words of the pages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from evalsite.console.pages import MENDABLE
from evalsite.errors import InputError
from evalsite.plurals import counted as counted

ON_A_PAGE = {
    r"`recruit budget --posting \d+` raises it": "Raise it with “Change the budget” on the Pay tab",
    r"Use `recruit extend`, or `recruit stop`": "Add places to it, or stop it first",
    r"See `recruit status`": "The Pay tab says which",
    r"`recruit ledger` lists": "The ledger lists",
    r"`recruit ledger`": "the ledger",
    r"`study workers`": "The Workers tab",
    r" `game reports` lists them\.": "",
    r", with --(places|currency \w+)": "",
    r"Choose one with --project": "Give one as the project, under “More settings”",
    r"Add --reopen": "Reopen it",
    r"They are set in its file, before it is opened": "To add them, copy the design",
    r"give `train` --.*": "choose other splits when you train.",
}


def reworded(message: str) -> str:
    for pattern, words in ON_A_PAGE.items():
        message = re.sub(pattern, words, message)
    return message


@contextmanager
def rewording() -> Iterator[None]:
    try:
        yield
    except MENDABLE as error:
        raise InputError(reworded(str(error))) from error
