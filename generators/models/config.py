from typing import NamedTuple


class ModelConfig(NamedTuple):
    """All that is needed to rebuild a network. Only the Transformer reads layers, heads and connection.

    `generators.settings.Settings` has checked the values that a user chose.
    """

    arch: str
    vocabulary: int
    """Words, and the four special tokens."""
    target_size: int
    region_size: int
    regions: int
    width: int = 512
    layers: int = 3
    heads: int = 8
    dropout: float = 0.1
    connection: str = "layer-to-layer"
    max_length: int = 20
    """The most tokens that a decoder writes, counting the end token."""
