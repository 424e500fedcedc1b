"""A colour profile that says nothing of its owner. The format is ICC.1.

A screenshot carries its monitor's own profile, with a serial number and whatever name its owner gave it.
"""

import re
import struct
from io import BytesIO

from PIL import ImageCms

MOST_BYTES = 16 * 2**20
HEADER_BYTES, ENTRY = 128, struct.Struct(">4sII")
STANDARD_NAME = re.compile(
    r"sRGB( IEC ?61966-2[.-]1( black scaled)?| built-in)?|Display P3|Adobe RGB \(1998\)|ProPhoto RGB"
)
FOR_COLOUR = re.compile(rb"[rgb]XYZ|[rgbk]TRC|wtpt|bkpt|chad|chrm|cicp|lumi|gamt|[AD]2B\d|B2[AD]\d")
NAME = b"Colour profile\0"
# A description has its text in ASCII, and then room for it in Unicode and in a Macintosh script.
NAMELESS = b"desc" + struct.pack(">II", 0, len(NAME)) + NAME + bytes(78)


def anonymous_profile(profile: bytes) -> bytes:
    """Returns a standard profile as it is, and of any other only what decides the colours.

    A damaged one, which viewers ignore, gives no bytes.
    """
    try:
        name = ImageCms.getProfileDescription(ImageCms.ImageCmsProfile(BytesIO(profile)))
        profile = profile[: int.from_bytes(profile[:4])]
        return profile if STANDARD_NAME.fullmatch(name.strip()) else _rebuilt(profile)
    except (ImageCms.PyCMSError, OSError, ValueError, struct.error):
        return b""


def _rebuilt(profile: bytes) -> bytes:
    tags = {b"desc": NAMELESS} | _colour_tags(profile)
    start = HEADER_BYTES + 4 + ENTRY.size * len(tags)
    table, data, places = struct.pack(">I", len(tags)), b"", {}
    for tag, value in tags.items():
        # Tags that share a table, which can be large, go on sharing it.
        if value not in places:
            places[value] = start + len(data)
            data += value + bytes(-len(value) % 4)
        table += ENTRY.pack(tag, places[value], len(value))
    return _header(profile, start + len(data)) + table + data


def _colour_tags(profile: bytes) -> dict[bytes, bytes]:
    (count,) = struct.unpack_from(">I", profile, HEADER_BYTES)
    entries = ENTRY.iter_unpack(profile[HEADER_BYTES + 4 :][: ENTRY.size * count])
    return {tag: profile[at : at + length] for tag, at, length in entries if FOR_COLOUR.fullmatch(tag)}


def _header(profile: bytes, length: int) -> bytes:
    """Keeps the version, spaces, intent and white point, and blanks the date, device, maker and id."""
    spaces, signature, intent = profile[8:24], profile[36:40], profile[64:80]
    return struct.pack(">I4x16s12x4s24x16s48x", length, spaces, signature, intent)
