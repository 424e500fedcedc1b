"""A GIF file without its comments and applications' data."""

FRAME, EXTENSION, END = b",!;"
FOR_DRAWING = (b"!\xf9", b"!\xff\x0bNETSCAPE2.0")
"""The extensions that give a frame's transparency and delay, and the number of loops."""


def stripped(content: bytes) -> bytes:
    at = 13 + _palette_bytes(content[10])
    kept = [content[:at]]
    while (kind := content[at]) != END:
        if kind not in (FRAME, EXTENSION):
            raise ValueError("This is not a block of a GIF.")
        header = 11 + _palette_bytes(content[at + 9]) if kind == FRAME else 2
        start, at = at, _end_of_pieces(content, at + header)
        if kind == FRAME or content.startswith(FOR_DRAWING, start):
            kept.append(content[start:at])
    return b"".join([*kept, bytes([END])])


def _palette_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _end_of_pieces(content: bytes, at: int) -> int:
    """Each piece begins with its length, and an empty one ends the block."""
    while content[at]:
        at += content[at] + 1
    return at + 1
