"""Every decoder, written once for all networks. docs/methods.md has the definitions."""

from generators.decoding.tree import decode

__all__ = ["decode"]
