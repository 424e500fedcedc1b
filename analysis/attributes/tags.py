"""The result of tagging one expression."""

from dataclasses import dataclass

ATTRIBUTES = ("type", "colour", "size", "location", "number", "landmark")


@dataclass(frozen=True, slots=True)
class Tags:
    """The words said of the target, in lower case. A landmark is given by its head noun."""

    type: str | None = None
    colour: tuple[str, ...] = ()
    size: tuple[str, ...] = ()
    location: tuple[str, ...] = ()
    number: tuple[str, ...] = ()
    landmark: tuple[str, ...] = ()

    def words(self, attribute: str) -> tuple[str, ...]:
        if attribute == "type":
            return (self.type,) if self.type else ()
        words: tuple[str, ...] = getattr(self, attribute)
        return words

    @property
    def attributes(self) -> frozenset[str]:
        return frozenset(name for name in ATTRIBUTES if getattr(self, name))
