"""A PNG file without its metadata."""

import struct
import zlib

from evalsite.corpus.images.metadata.icc import MOST_BYTES, anonymous_profile

SIGNATURE_BYTES = 8
FOR_DRAWING = {
    *(b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"bKGD", b"pHYs"),
    *(b"gAMA", b"cHRM", b"sRGB", b"sBIT", b"cICP", b"mDCV", b"cLLI"),  # colour
    *(b"acTL", b"fcTL", b"fdAT"),  # animation
}


def stripped(content: bytes) -> bytes:
    kept, at = [content[:SIGNATURE_BYTES]], SIGNATURE_BYTES
    while True:
        length, kind = struct.unpack_from(">I4s", content, at)
        chunk, at = content[at : at + length + 12], at + length + 12
        if kind == b"IEND":
            return b"".join([*kept, _chunk(kind, b"")])
        if kind in FOR_DRAWING:
            kept.append(chunk)
        elif kind == b"iCCP" and (profile := anonymous_profile(_profile_in(chunk[8:-4]))):
            kept.append(_chunk(kind, b"ICC Profile\0\0" + zlib.compress(profile)))


def _profile_in(payload: bytes) -> bytes:
    """It comes after a name and a byte for the method of compression."""
    try:
        return zlib.decompressobj().decompress(payload.partition(b"\0")[2][1:], MOST_BYTES)
    except zlib.error:
        return b""


def _chunk(kind: bytes, payload: bytes) -> bytes:
    return struct.pack(">I", len(payload)) + kind + payload + struct.pack(">I", zlib.crc32(kind + payload))
