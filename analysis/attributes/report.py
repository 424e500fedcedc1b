"""How people and systems refer, after Kazemzadeh, "Modeling Human Referring Expression Generation"."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis import __version__
from analysis.attributes import dice, tables, usage
from analysis.attributes.language import LanguageError, foreign_in
from analysis.attributes.record import Said, Target, tagged
from analysis.attributes.tagger import Tagger
from analysis.attributes.word_file import words_name
from analysis.figures import Chart, heat_maps, share_bars
from analysis.messages import Message, Remedy
from analysis.studies.report import Report, signed
from analysis.tables import Table, jsonable, signature

HUMAN = "human"
INTERVALS = "Intervals are 95%, and allow for expressions that share a picture."
NO_CATEGORIES = (
    "The targets have no categories, so these are left out: number words by same-type count, non-human "
    "targets described by way of a person, and the type-only baseline's Dice on values."
)
LISTS = Message(
    "or put the text's words in word lists of your own ",
    Remedy("(`--words FILE`, or an upload on the analysis page), ", "(upload them on this page), "),
    'such as: colour = ["rot"], location = ["links"], noun = ["Hund"] and other = ["der"], a line for each.',
)
DICE_NOTES = [
    "Mention agreement is the paper's measure: of type, colour, size and location, the share that both say "
    "or both leave out. Dice on names compares the sets of attributes said, so red agrees with blue. Dice on "
    "values compares attribute-word pairs, so guy differs from man.",
    "A target's score is the mean over all expressions and references. People are compared with each other "
    "where a target has two references or more. n counts targets.",
]

Part = tuple[Table, Chart | None]


@dataclass(frozen=True)
class Analysis(Report):
    expressions: pd.DataFrame = field(kw_only=True)
    """A row for each expression, with its `tags`."""


def analyse(
    dataset: str,
    targets: Sequence[Target],
    references: Said,
    systems: Mapping[str, Said] | None = None,
    *,
    split: str | None = None,
    tagger: Tagger | None = None,
    progress: Callable[[int], object] = lambda _: None,
) -> Analysis:
    """Tags what people and systems said of the targets that all of them described, and tabulates the tags.

    `progress` hears of tagged expressions. Text that is neither English nor in the tagger's word lists
    raises LanguageError.
    """
    tagger, speakers = tagger or Tagger(), {HUMAN: references, **(systems or {})}
    common = [target for target in targets if all(said.get(target.id) for said in speakers.values())]
    if not common:
        raise ValueError("There is no target that people and every system described.")
    warnings = _check_language(common, speakers, tagger)
    said = tagged(common, speakers, tagger, progress)
    words = words_name(tagger)
    fields = {"dataset": dataset, "split": split or "all", "targets": len(common), "words": words}
    signed_as = signature(fields | {"version": __version__})
    notes = [f"Tags come from rules and {'a model-labelled' if words == 'built-in' else 'your'} word list."]
    if left_out := len(targets) - len(common):
        notes.append(f"Left out: {left_out:,} of {len(targets):,} targets, which not every system described.")
    warnings += [] if said["category"].notna().any() else [NO_CATEGORIES]
    parts = list(chain(*_usage(said), _positions(said), *_dice(said, common, tagger)))
    made, charts = signed(parts, Table, signed_as, notes), signed(parts, Chart, signed_as, notes)
    summary = {"signature": signed_as, **fields, "split": split, "left_out": left_out}
    summary |= {"expressions": {name: (said["system"] == name).sum() for name in speakers}}
    summary |= {"notes": notes, "warnings": warnings}
    summary |= {"tables": {name: table.data.to_dict("records") for name, table in made.items()}}
    return Analysis(jsonable(summary), made, charts=charts, expressions=said)


def agreement(
    targets: Sequence[Target], references: Said, systems: Mapping[str, Said], tagger: Tagger
) -> tuple[dict[str, NDArray[np.float64]], list[str]]:
    """Give `dice.by_target` of these expressions, and any warnings. All must describe every target."""
    speakers = {HUMAN: references, **systems}
    warnings = _check_language(targets, speakers, tagger)
    items = dice.by_target(*_properties(tagged(targets, speakers, tagger, lambda _: None), targets, tagger))
    if not all(target.category for target in targets):
        items[dice.BASELINE][:, dice.MEASURES.index("values")] = np.nan
    return items, warnings


def _check_language(targets: Sequence[Target], speakers: Mapping[str, Said], tagger: Tagger) -> list[str]:
    """Refuses speakers whom the tagger cannot read, and gives a warning for each with a few such texts."""
    categories = {target.category for target in targets}
    found = {
        name: foreign_in((text for target in targets for text in said[target.id]), tagger, categories)
        for name, said in speakers.items()
    }
    whose = {name: "the references" if name == HUMAN else f"the system {name!r}" for name in speakers}
    if refused := [name for name, foreign in found.items() if foreign.is_sizeable]:
        where = " and in ".join(f"{whose[name]} ({found[name]})" for name in refused)
        advice = "Analyse an English translation" if HUMAN in refused else "Leave out what is not English"
        raise LanguageError(
            f"Some text is neither English nor in the word lists: in {where}. {advice}, ", LISTS
        )
    return [
        f"Some text in {whose[name]} may not be English, and its tags may be wrong: {foreign}."
        for name, foreign in found.items()
        if foreign.expressions
    ]


def _shares(name: str, title: str, data: pd.DataFrame, level: str, axis: str, note: str) -> Part:
    labels = ({"panel": "Attribute"} if name == "words" else {}) | {"level": level}
    notes = [note, INTERVALS]
    chart = share_bars(name, title, data, axis=axis, notes=notes)
    return tables.shares(name, title, data, labels, notes), chart


def _usage(said: pd.DataFrame) -> Iterator[Part]:
    every, known = "Share of expressions", said["category"].notna().any()
    note = "What is said of a landmark is not counted for the target. The colour of clothes is."
    yield _shares("attributes", "Attributes mentioned", usage.attributes(said), "Attribute", every, note)
    note = "n counts the expressions that mention the attribute. One may have several of its words."
    yield _shares("words", "Commonest words of each attribute", usage.words(said), "Word", "", note)
    if known:
        title = "Number words, by how many objects are of the target's type"
        note = "The count includes the target. Number words are counts and ordinals."
        axis = "Expressions with a number word"
        yield _shares("number_by_count", title, usage.number_by_count(said), "Objects", axis, note)
    title, axis = "Size words, by the target's share of the picture", "Expressions with a size word"
    note = "The area is that of the target's box."
    yield _shares("size_by_area", title, usage.size_by_area(said), "Area", axis, note)
    note = (
        "Two attributes avoid each other where their share is below what independent choices would give. "
        "A place said after a landmark is taken to be the landmark's, which lowers location + landmark."
    )
    yield _shares("together", "Attributes that occur together", usage.together(said), "Pair", every, note)
    if known:
        title = "Non-human targets described by way of a person"
        axis = "Expressions with a person as landmark"
        note = "A person is in the picture if one is annotated there."
        yield _shares("by_person", title, usage.by_person(said), "Targets", axis, note)


def _positions(said: pd.DataFrame) -> Part:
    title, data = "Where the targets of each location word are", usage.positions(said)
    notes = [
        "A position is the centre of the target's box, from 0 to 1: x from the left, y from the top. "
        '"Left of the tree" has a landmark and no location word.',
        INTERVALS,
    ]
    return tables.positions(title, data, notes), heat_maps(title, data, notes=notes)


def _properties(
    said: pd.DataFrame, targets: Sequence[Target], tagger: Tagger
) -> tuple[list[dice.DiceTarget], dict[str, list[list[dice.Properties]]]]:
    """Turn the tags into what Dice compares: the targets with their references, and what each system said."""
    properties = cache(dice.properties)
    sets: dict[str, dict[str, list[dice.Properties]]] = {}
    for system, target, tags in zip(said["system"], said["ref_id"], said["tags"], strict=True):
        sets.setdefault(system, {}).setdefault(target, []).append(properties(tags))
    people = sets.pop(HUMAN)
    # As a system that said the category would be read.
    nouns = {kind: tagger.tag(kind or "", kind).type or "" for kind in {t.category for t in targets}}
    return (
        [dice.DiceTarget(t.picture, nouns[t.category], people[t.id]) for t in targets],
        {system: [its[target.id] for target in targets] for system, its in sets.items()},
    )


def _dice(said: pd.DataFrame, targets: Sequence[Target], tagger: Tagger) -> Iterator[Part]:
    described, sets = _properties(said, targets, tagger)
    scores, tests = dice.compare(described, sets)
    if not all(target.category for target in targets):
        unknown = (scores["system"] == dice.BASELINE) & (scores["measure"] == "values")
        scores.loc[unknown, ["n", "estimate", "low", "high"]] = [0, np.nan, np.nan, np.nan]
        tests = tests[(tests["b"] != dice.BASELINE) | (tests["measure"] != "values")]
    title, notes = "Agreement with people", [*DICE_NOTES, INTERVALS]
    # People go first, so that each speaker has the colour that it has in the other figures.
    points = scores.sort_values("system", key=lambda names: names != dice.PEOPLE, kind="stable")
    points = points.assign(panel="", level=points["measure"].map(tables.MEASURE_NAMES))
    yield tables.dice(title, scores, notes), share_bars("dice", title, points, axis="Agreement", notes=notes)
    if sets:
        yield tables.dice_comparisons(tests), None
