"""Decoding text and parsing JSON and pickles, with failures put as messages."""

import io
import json
import pickle
from pathlib import Path
from typing import Any, NoReturn

import webencodings

from evalsite.corpus import limits
from evalsite.corpus.options import ENCODING
from evalsite.corpus.readers.bounds import TOO_DEEP, PastLimit, require_bounded, require_loadable
from evalsite.errors import InputError

ENCODINGS = "cp1252 (Excel on Windows), macintosh, latin1, shift_jis, gbk or utf-16le"


def read_bytes(path: Path) -> bytes:
    try:
        limits.require_size(path, path.stat().st_size, limits.FILE_BYTES)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    if not content:
        raise InputError(f"{path}: the file is empty.")
    return content


def decoded(path: Path, content: bytes, encoding: str | None = None) -> str:
    """Decode a file as its byte-order mark says, or else by `encoding`, or else as UTF-8."""
    name = encoding or "UTF-8"
    try:
        text: str = webencodings.decode(content, name, errors="strict")[0]
    except LookupError as error:
        raise InputError("There is no ", ENCODING, f" {name!r}. Give one such as {ENCODINGS}.") from error
    except UnicodeDecodeError as error:
        raise _not_text(path, error.object.count(b"\n", 0, error.start) + 1, name) from error
    if "\0" in text[:4]:
        raise _not_text(path, 1, name)
    return text


def _not_text(path: Path, line: int, encoding: str) -> InputError:
    cause = (
        f'{path}, line {line}: not {encoding} text. Save it as UTF-8 (in Excel, "CSV UTF-8"), or give its '
    )
    return InputError(cause, ENCODING, f", such as {ENCODINGS}.")


def load_json(path: Path) -> Any:
    return parse_json(path, read_bytes(path))


def parse_json(path: Path | str, content: bytes | str, line: int | None = None) -> Any:
    """Parse a whole file, or the line of a JSON Lines file that has the number `line`."""
    try:
        document = json.loads(content, object_pairs_hook=_with_unique_keys)
        if len(content) > 2 * limits.NESTING:
            require_bounded(document)
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = "it stops in the middle, so it may be cut short" if cut_short else error.msg
        if line:
            where = f"line {line} is not JSON (column {error.colno}: {cause})"
            raise InputError(f"{path}: {where}. Mend or remove it: each line is one record.") from error
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({cause})."
        ) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save it as JSON in UTF-8.") from error
    except (ValueError, RecursionError) as error:
        cause = TOO_DEEP if isinstance(error, RecursionError) else str(error)
        where = f"{path}, line {line}" if line else str(path)
        raise InputError(f"{where}: not usable JSON ({cause}).") from error
    return document


def _with_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left to itself, the parser keeps the last of two equal keys and drops the other's data unseen."""
    merged = dict(pairs)
    if len(merged) < len(pairs):
        for key, value in pairs:
            if merged[key] is not value and merged[key] != value:
                raise ValueError(f"one object has two different values for the key {key!r}")
    return merged


class _PlainUnpickler(pickle.Unpickler):
    """A pickle can run code only through a global that it names, so none is given out."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise PermissionError(f"{module}.{name}")


def load_pickle(path: Path) -> Any:
    content = read_bytes(path)
    try:
        require_loadable(content)
        document = _PlainUnpickler(io.BytesIO(content), encoding="utf-8").load()
        require_bounded(document, len(content))
    except PastLimit as error:
        raise InputError(f"{path}: {error}.") from error
    except PermissionError as error:
        raise InputError(
            f"{path}: refused, because it asks Python for {str(error)!r}, and that could run code. "
            "Save it with plain lists, dicts, text and numbers only."
        ) from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: the text {error.object[:60]!r} is not UTF-8.") from error
    # A damaged pickle can raise nearly anything; the module's documentation gives no closed list.
    except Exception as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(f"{path}: cut short, damaged or not a pickle ({cause}).") from error
    return document
