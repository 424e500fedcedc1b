"""A WebP file without its metadata. The format is RFC 9649."""

import struct
from collections.abc import Iterator

from evalsite.corpus.images.metadata.icc import anonymous_profile

PIXELS = {b"VP8 ", b"VP8L", b"ALPH"}
HAS_PROFILE, HAS_ALPHA, IS_ANIMATED = 0x20, 0x10, 0x02
FRAME_HEADER_BYTES = 16


def stripped(content: bytes) -> bytes:
    (length,) = struct.unpack_from("<I", content, 4)
    chunks = list(_chunks(content[12 : 8 + length]))
    profile = anonymous_profile(dict(chunks).get(b"ICCP", b""))
    return _chunk(b"RIFF", b"WEBP" + b"".join(_kept(kind, payload, profile) for kind, payload in chunks))


def _kept(kind: bytes, payload: bytes, profile: bytes) -> bytes:
    """Returns what goes in this chunk's place, which is nothing for metadata."""
    if kind == b"VP8X":
        flags = payload[0] & (HAS_ALPHA | IS_ANIMATED) | (HAS_PROFILE if profile else 0)
        return _chunk(kind, bytes([flags]) + payload[1:10]) + (_chunk(b"ICCP", profile) if profile else b"")
    if kind == b"ANMF":
        inner = [_chunk(*each) for each in _chunks(payload[FRAME_HEADER_BYTES:]) if each[0] in PIXELS]
        return _chunk(kind, b"".join([payload[:FRAME_HEADER_BYTES], *inner]))
    return _chunk(kind, payload) if kind in PIXELS or kind == b"ANIM" else b""


def _chunks(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 0
    while at < len(content):
        kind, length = struct.unpack_from("<4sI", content, at)
        yield kind, content[at + 8 : at + 8 + length]
        at += 8 + length + length % 2


def _chunk(kind: bytes, payload: bytes) -> bytes:
    return struct.pack("<4sI", kind, len(payload)) + payload + b"\0" * (len(payload) % 2)
