"""Finds what an expression says of its target, and keeps that apart from what it says of other things."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from analysis import unspaced
from analysis.attributes.builtin_words import BUILT_IN
from analysis.attributes.parser import LINKS, NOUNS, Word, read, split

ATTRIBUTES = ("type", "colour", "size", "location", "number", "landmark")
_SAID = ("colour", "size", "location", "number")
_SIDES = ("left", "right", "front")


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


class Tagger:
    """Tags English expressions. Each list in `words` takes the place of the built-in list of that name."""

    def __init__(self, words: Mapping[str, Iterable[str]] | None = None) -> None:
        given = {kind: tuple(listed) for kind, listed in (words or {}).items()}
        if unknown := sorted(set(given) - set(BUILT_IN)):
            raise ValueError(f"There is no list '{unknown[0]}'. The lists are: {', '.join(BUILT_IN)}.")
        kept = {kind: listed for kind, listed in BUILT_IN.items() if kind not in given}
        # The user's lists come last, so that they can claim a word from a built-in list.
        self._kinds = {" ".join(split(w)): kind for kind, listed in (kept | given).items() for w in listed}
        self._longest = max((phrase.count(" ") + 1 for phrase in self._kinds), default=1)
        self.words = {kind: tuple(w for w, its in self._kinds.items() if its == kind) for kind in BUILT_IN}
        self.listed = frozenset(word for phrase in self._kinds for word in phrase.split())
        runs = sorted(filter(unspaced.occurs_in, self.listed), key=lambda word: (-len(word), word))
        self._runs = re.compile(f"({'|'.join(map(re.escape, runs))})(?![{unspaced.MARKS}])") if runs else None

    def split(self, text: str) -> list[str]:
        """Gives the text's words. A script without spaces is cut around the longest words in the lists."""
        if self._runs is None:
            return split(text)
        return [part for word in split(text) for part in self._runs.split(word) if part]

    def is_person(self, noun: str) -> bool:
        return self._kinds.get(noun) == "person"

    def tag(self, text: str, category: str | None = None) -> Tags:
        """Tag one expression. `category` is the target's class, if known, and settles words like "orange"."""
        category = category.lower() if category else None
        said: list[Word] = []
        landmarks: list[str] = []
        head: Word | None = None
        about_target = True
        previous: Sequence[Word] = ()
        for link, phrase in _phrases(read(self.split(text), self._kinds, self._longest, category)):
            owner, phrase = _owner(phrase)
            noun = _head(phrase, category)
            named = head is not None or any(word.kind == "pronoun" for word in previous)
            beside = link.text == "of" and _is_relative(previous, named) and noun is not None
            if link.kind == "facing":
                about_target = about_target and noun is None
                landmarks += [noun.text] if noun and noun.kind != "part" else []
            elif not link.text or (link.text == "of" and about_target and not beside):
                if head is None or (noun and head.kind == "portion"):
                    head = noun
                    said += phrase
                    landmarks += [owner.text] if owner else []
                else:
                    said += [word for word in phrase if word.kind == "location"]
            elif owner or (noun and noun.kind != "part") or _is_another(link, phrase):
                if beside:
                    said = [word for word in said if not (word.kind == "location" and _in(word, previous))]
                if link.text != "of" or beside:
                    landmarks.append((owner or noun or Word("one", "")).text)
                held = link.kind in ("having", "verb")
                if noun and about_target and held:
                    said += [word for word in _after(noun, phrase) if word.kind == "location"]
                about_target = about_target and held
            elif (
                not about_target
                and _are_clothes(head, link, noun)
                and not any(map(self.is_person, landmarks))
            ):
                said += [word for word in phrase if word.kind == "colour"]
            elif about_target:
                said += [word for word in phrase if not (noun and word.kind in ("size", "number"))]
            previous = phrase
        found = [tuple(dict.fromkeys(word.text for word in said if word.kind == kind)) for kind in _SAID]
        colour, size, location, number = found
        return Tags(head.text if head else None, colour, size, location, number, tuple(landmarks))


def _are_clothes(head: Word | None, link: Word, noun: Word | None) -> bool:
    """Tell whether a phrase names a person's clothes, as in "woman on the couch in a red shirt"."""
    worn = link.text == "wearing" or (link.text == "in" and noun is not None)
    return worn and head is not None and head.kind == "person"


def _phrases(words: Sequence[Word]) -> Iterator[tuple[Word, list[Word]]]:
    """Cuts at each linking word. The first phrase, which may be empty, has an empty link."""
    link = Word("", "")
    phrase: list[Word] = []
    named = False
    for word in words:
        if link.kind == "facing" and word.text in ("to", "towards", "toward", "from") and not phrase:
            continue
        if word.kind in LINKS or word.text == "of" or (word.kind == "verb" and named):
            if word.kind == "facing" and not named:
                continue
            yield link, phrase
            link, phrase = word, []
        else:
            phrase.append(word)
            named = named or word.kind in NOUNS or word.kind == "pronoun"
    yield link, phrase


def _owner(phrase: list[Word]) -> tuple[Word | None, list[Word]]:
    """Takes "the tall man's" off the front of "the tall man's dog"."""
    for at in range(1, len(phrase) - 1):
        if phrase[at].text == "'s" and phrase[at - 1].kind in NOUNS:
            rest = phrase[at + 1 :]
            if any(word.kind in ("noun", "person") for word in rest):
                return phrase[at - 1], rest
    return None, phrase


def _head(phrase: Sequence[Word], category: str | None) -> Word | None:
    """Find the last of the first run of nouns, as players add afterthoughts: "left guy blue backpack"."""
    nouns = [word for word in phrase if word.kind in NOUNS]
    things = [word for word in nouns if word.kind in ("noun", "person")]
    if not things:
        return nouns[-1] if nouns else None
    for word in things:
        if word.text == category or (category == "person" and word.kind == "person"):
            return word
    head = things[0]
    for word in _after(head, phrase):
        if word.kind not in ("noun", "person"):
            break
        head = word
    return head


def _after(word: Word, phrase: Sequence[Word]) -> Sequence[Word]:
    return phrase[next(at for at, other in enumerate(phrase) if other is word) + 1 :]


def _in(word: Word, phrase: Sequence[Word]) -> bool:
    """Tell whether the word is among the places that end the phrase, as in "far top left" before "of"."""
    return any(other is word for other in phrase) and all(
        other.kind in ("location", "frame") for other in _after(word, phrase)
    )


def _is_relative(previous: Sequence[Word], named: bool) -> bool:
    """Tells "cup left of the plate" and "left of the plate" from "left side of the plate"."""
    if not previous:
        return False
    last, placed = previous[-1], any(word.kind == "location" for word in previous)
    return last.text in _SIDES or (named and placed and last.kind in ("location", "frame"))


def _is_another(link: Word, phrase: Sequence[Word]) -> bool:
    """Tell whether a phrase without a noun still names something else, as in "behind the red one"."""
    if link.kind != "relation":
        return False
    if link.text in ("in", "on", "at", "to", "from"):
        return any(word.kind == "pronoun" for word in phrase) and link.text == "on"
    return any(word.kind in ("pronoun", "colour") for word in phrase)
