"""Looking for bytes in files, and inside whatever those files pack."""

import gzip
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, is_zipfile


def places_of(words, content, name=""):
    """Where any of the words is, in any case: `name`, or a member of it at any depth."""
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    lowered = content.lower()
    found = [name] if any(word.lower().encode() in lowered for word in words) else []
    if is_zipfile(packed := BytesIO(content)):
        with ZipFile(packed) as archive:
            for member in archive.namelist():
                found += places_of(words, archive.read(member), f"{name}!{member}")
    return found


def files_with(words, folder):
    """The same for every file under a folder."""
    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return [
        place
        for path in paths
        for place in places_of(words, path.read_bytes(), str(path.relative_to(folder)))
    ]
