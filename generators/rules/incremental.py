"""The Incremental Algorithm of Dale and Reiter (1995)."""

from collections.abc import Iterable, Sequence

from generators.rules.scenes import Scene


def incremental(scene: Scene, preference: Iterable[str], said: Sequence[str] = ()) -> dict[str, str]:
    """The type, anything already `said`, and each attribute in turn that rules out a remaining distractor."""
    chosen = list(said)
    for name in preference:
        if name in scene.target and any(scene.differs(rival, name) for rival in scene.rivals(chosen)):
            chosen.append(name)
    return scene.properties(chosen)
