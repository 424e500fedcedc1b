"""Every decoder, written once for all networks. docs/researcher/decoders.md has the definitions."""

from generators.decoding.tree import decode

__all__ = ["decode"]
