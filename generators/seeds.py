import hashlib


def seed_from(*parts: object) -> int:
    """63 bits that depend on the parts alone, in any process."""
    digest = hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1
