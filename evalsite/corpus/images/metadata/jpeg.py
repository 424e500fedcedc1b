"""A JPEG file without its metadata. The format is ITU-T T.81, annex B."""

import re
import struct
from collections.abc import Iterator

from evalsite.corpus.images.metadata.icc import anonymous_profile

START, END, SCAN, JFIF, ICC, ADOBE, COMMENT = 0xD8, 0xD9, 0xDA, 0xE0, 0xE2, 0xEE, 0xFE
FOR_DECODING = {*range(0xC0, 0xD0), SCAN, 0xDB, 0xDC, 0xDD} - {0xC8}
"""Frames, scans and their tables."""
FOR_APPLICATIONS = {*range(0xE0, 0xF0), COMMENT}
COMMON_FRAMES = {0xC0, 0xC1, 0xC2}
"""Sequential and progressive with Huffman codes, which is all that browsers decode."""
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
PROFILE_LABEL, PROFILE_PIECE = b"ICC_PROFILE\0", 65_519


def stripped(content: bytes, *, with_profile: bool = True) -> bytes:
    """Returns the first picture in the file. A phone puts depth maps and videos after it."""
    headers, body, pieces = [], [], []
    for marker, payload, scan in _segments(content):
        if marker in FOR_DECODING:
            body += [_segment(marker, payload), scan]
        # These two say how the colours are encoded. JFIF may go on with a thumbnail.
        elif marker == JFIF and payload.startswith(b"JFIF\0"):
            headers.append(_segment(marker, payload[:12] + b"\0\0"))
        elif marker == ADOBE and payload.startswith(b"Adobe"):
            headers.append(_segment(marker, payload[:12]))
        elif marker == ICC and payload.startswith(PROFILE_LABEL) and with_profile:
            pieces.append(payload.removeprefix(PROFILE_LABEL))
    profile = anonymous_profile(b"".join(piece[2:] for piece in sorted(pieces)))
    return b"".join([bytes([0xFF, START]), *headers, *_profile_segments(profile), *body, bytes([0xFF, END])])


def suits_browsers(content: bytes) -> bool:
    return any(marker in COMMON_FRAMES for marker, _, _ in _segments(content))


def _segments(content: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Yields each marker, its payload, and for a scan the coded pixels that follow it."""
    at = _next_marker(content, 2)
    while (marker := content[at + 1]) != END:
        (length,) = struct.unpack_from(">H", content, at + 2)
        if marker not in FOR_DECODING | FOR_APPLICATIONS or length < 2:
            raise ValueError("This is not a segment of a JPEG.")
        start, end = at + 4, at + 2 + length
        at = _next_marker(content, end)
        yield marker, content[start:end], content[end:at] if marker == SCAN else b""


def _next_marker(content: bytes, start: int) -> int:
    if found := MARKER.search(content, start):
        return found.start()
    raise ValueError("The JPEG has no end.")


def _segment(marker: int, payload: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def _profile_segments(profile: bytes) -> Iterator[bytes]:
    starts = range(0, len(profile), PROFILE_PIECE)
    for number, at in enumerate(starts, 1):
        yield _segment(ICC, PROFILE_LABEL + bytes([number, len(starts)]) + profile[at : at + PROFILE_PIECE])
