"""Every decoder, written once for all networks. docs/decoders.md has the definitions."""

from generators.decoding.tree import decode

__all__ = ["decode"]
