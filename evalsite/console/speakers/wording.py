"""Messages that were written for the terminal, in the words of the pages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django import forms

from evalsite.console.pages import MENDABLE

REPLACE = "Replace a system of this name"
_ADVICE = {
    r"add --replace": f"tick \u201c{REPLACE}\u201d",
    r"Repeat its command, or run `job retry \d+`": "Retry it",
    r"Run `train` again, or `job retry (\d+)`": r"Retry job \1 first",
    r"run `job cancel \d+`": "cancel it",
    r"The same command resumes it": "Retrying resumes it",
    r"`job show \d+` has the trace": "the log has the trace",
    r" `job list` shows them\.": "",
    r"Run import_dataset again with --images, or train with --features geometry": (
        "Add its pictures under Data, or use geometry features"
    ),
    r" \S+ is fitted on the split that --fit-split names\.": "",
    r"no --fit-split or --trained-on": "no data to fit on",
    r" with --trained-on": "",
}
_FLAG = re.compile(r"(?<!\S)--([a-z][a-z-]*)")


def on_page(message: str) -> str:
    for pattern, advice in _ADVICE.items():
        message = re.sub(pattern, advice, message)
    return message


@contextmanager
def errors_placed(form: forms.BaseForm, clues: dict[str, str]) -> Iterator[None]:
    """Put an error beside the field whose flag it names, or else whose pattern in `clues` it matches."""
    try:
        yield
    except MENDABLE as error:
        message = on_page(str(error))
        flags = {flag: flag.replace("-", "_") for flag in _FLAG.findall(message)}
        named = {flag: name for flag, name in flags.items() if name in form.fields}
        clued = [name for name, clue in clues.items() if name in form.fields and re.search(clue, message)]
        labels = {flag: str(form[name].label) for flag, name in named.items()}
        message = _FLAG.sub(lambda found: labels.get(found[1], found[0]), message)
        form.add_error(next(iter([*named.values(), *clued]), None), message)
