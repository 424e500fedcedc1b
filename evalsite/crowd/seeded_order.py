import hashlib
import json


def lot(*parts: object) -> bytes:
    """Make a seeded sort key. Unlike `random`, it depends on no Python version or import order."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()
