"""Keeping nested data within the limits. A pickle of a few bytes can otherwise ask for gigabytes."""

import gc
import pickletools
import re
from collections.abc import Iterator
from operator import length_hint
from typing import Any

from evalsite.corpus import limits

TOO_DEEP = f"it is nested over {limits.NESTING} levels deep, which is the limit"
OPCODES = {ord(each.code): each for each in pickletools.opcodes}
COUNT_BYTES = {
    pickletools.TAKEN_FROM_ARGUMENT1: 1,
    pickletools.TAKEN_FROM_ARGUMENT4: 4,
    pickletools.TAKEN_FROM_ARGUMENT4U: 4,
    pickletools.TAKEN_FROM_ARGUMENT8U: 8,
}
TUPLES = {"TUPLE", "TUPLE1", "TUPLE2", "TUPLE3", "FROZENSET"}
# Reading ends at these: the unpickler is given no globals.
LAST = {"STOP", "GLOBAL", "INST", "STACK_GLOBAL"}


class PastLimit(ValueError):
    """Its text is the cause, with the limit."""


def require_bounded(document: Any, file_bytes: int | None = None) -> None:
    """With `file_bytes`, also counts values and characters, each as often as it is repeated."""
    count = 0

    def walk(values: list[Any], depth: int) -> None:
        nonlocal count
        if depth > limits.NESTING and any(isinstance(each, list | dict | tuple) for each in values):
            raise PastLimit(TOO_DEEP)
        for start in range(0, len(values), 256):
            some = values[start : start + 256]
            if file_bytes is not None:
                _require_few(count := count + sum(map(length_hint, some)), file_bytes)
            # This lists what is inside them at C speed; a loop here would cost as much as parsing.
            walk(gc.get_referents(*some), depth + 1)

    walk([document], 1)


def _require_few(count: int, file_bytes: int) -> None:
    if count > (most := max(limits.PICKLE_VALUES, limits.PICKLE_GROWTH * file_bytes)):
        raise PastLimit(
            f"it repeats its contents to over {most:,} values and characters, "
            "which is the limit for a pickle of its size"
        )


def require_loadable(content: bytes) -> None:
    """Finds what would do its harm during loading. Other damage is left for the unpickler to name."""
    names = {opcode.name for opcode, _ in _instructions(content, _harmless(len(content)))}
    if names & TUPLES:
        _require_small_tuples(content)


def _harmless(size: int) -> re.Pattern[bytes]:
    """Runs of the usual instructions that need no check, so that Python steps through few of millions."""
    digits, width = max(len(str(size)) - 1, 1), min((size.bit_length() - 1) // 8, 4)
    short = b"|".join(rb"\x%02x.{%d}" % (length, length) for length in range(256))
    wide = b"|".join(rb"\x%02x\0\0\0.{%d}" % (length, length) for length in range(256))
    usual = rb"[(\]}adelsuN\x88\x89\x94]|p[0-9]{1,%d}\n|[gSVIFL][^\n]*+\n|[hqK].|M..|[jJ].{4}|G.{8}" % digits
    counted = rb"r.{%d}\0{%d}|[U\x8c](?:%b)|X(?:%b)" % (width, 4 - width, short, wide)
    return re.compile(rb"(?:%b|%b)*+" % (usual, counted), re.DOTALL)


def _instructions(content: bytes, skip: re.Pattern[bytes] | None) -> Iterator[tuple[Any, int]]:
    """Each with its place in the memo, if it has one."""
    at, size = 0, len(content)
    while True:
        if skip and (run := skip.match(content, at)):
            at = run.end()
        if at >= size or not (opcode := OPCODES.get(content[at])) or opcode.name in LAST:
            return
        start, width = at + 1, opcode.arg.n if opcode.arg else 0
        if width == pickletools.UP_TO_NEWLINE:
            at = content.find(b"\n", start) + 1 or size
        elif width in COUNT_BYTES:
            at = start + COUNT_BYTES[width]
            at += _declared(int.from_bytes(content[start:at], "little"), size, "bytes of text or data")
        else:
            at = start + width
        place = 0
        if opcode.name.endswith(("PUT", "GET")) and at < size:
            given = content[start:at]
            place = int(given) if width < 0 else int.from_bytes(given, "little")
            _declared(place, max(size, 2**16), "objects")
        yield opcode, place


def _declared(number: int, most: int, what: str) -> int:
    if number > most:
        raise PastLimit(
            f"it declares {number:,} {what}, and the limit for a pickle of its size is {most:,}, "
            "so it is cut short, damaged or not a pickle"
        )
    return number


def _require_small_tuples(content: bytes) -> None:
    """A tuple used as a key is hashed during loading, with no bound on depth or on time."""
    plain = (0, 1)
    stack: list[tuple[int, int]] = []
    marks: list[int] = []
    memo: dict[int, tuple[int, int]] = {}
    count = 0
    for opcode, place in _instructions(content, None):
        name, before = opcode.name, opcode.stack_before
        if name == "MARK":
            marks.append(len(stack))
        elif name == "POP" and marks[-1:] == [len(stack)]:
            marks.pop()
        elif name.endswith("PUT") or name == "MEMOIZE":
            memo[len(memo) if name == "MEMOIZE" else place] = stack[-1] if stack else plain
        elif name.endswith("GET") or name == "DUP":
            stack.append(stack[-1] if name == "DUP" and stack else memo.get(place, plain))
        else:
            marked = marks and pickletools.markobject in before
            first = marks.pop() - before.index(pickletools.markobject) if marked else len(stack) - len(before)
            taken, stack[first:] = stack[first:], []
            depth, values = max((each for each, _ in taken), default=0) + 1, sum(each for _, each in taken)
            _require_few(count := count + values, len(content))
            if depth > limits.NESTING and name in TUPLES:
                raise PastLimit(TOO_DEEP)
            made = (depth, values + 1) if name in TUPLES else taken[0] if taken else plain
            stack += [made] * len(opcode.stack_after)
