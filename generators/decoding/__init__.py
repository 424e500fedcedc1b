"""Every decoder, written once for all networks. docs/methods/models.md has the definitions."""

from generators.decoding.tree import decode

__all__ = ["decode"]
