import hashlib
import json


def lot(*parts: object) -> bytes:
    """A seeded sort key. Unlike `random`, it depends on neither Python's version nor the import order."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()
