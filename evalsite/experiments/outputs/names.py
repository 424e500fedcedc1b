"""Datasets' names as parts of the names of files and studies."""

import hashlib
import re


def file_word(name: str) -> str:
    """Spell a name in a few plain characters. A digest keeps apart names that this would make alike."""
    plain = re.sub(r"(?<=\w)\+$", "-plus", name)
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,23}", plain) and not name.endswith("-plus"):
        return plain
    letters = re.sub(r"[^a-z0-9]+", "-", plain.lower())[:16].strip("-")
    return f"{letters or 'dataset'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
