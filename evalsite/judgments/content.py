"""Turning a file into what is stored of it: its judgments under pseudonyms, and the facts about them."""

import hashlib
import json
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from analysis.length import length_entry, length_lead
from analysis.messages import Option
from analysis.tables import jsonable
from evalsite.errors import InputError
from evalsite.judgments.boxes import measure_boxes
from evalsite.judgments.file_kinds import read_judgments
from evalsite.judgments.models import Import
from evalsite.judgments.records import Answer, ColumnsRead, Found, Options
from evalsite.judgments.scales import measures_of

MOST_SYSTEMS = 60
MOST_SPLITS = 30


class Content(NamedTuple):
    facts: dict[str, Any]
    judgments: list[dict[str, Any]]
    columns: ColumnsRead
    """They are told to the user but not stored, so that they are no part of the digest."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.facts, self.judgments], sort_keys=True).encode()).hexdigest()

    def is_in(self, stored: Import) -> bool:
        """Whether an import already holds this. Releases count rows with no rating differently."""
        own, theirs = map(_without_blanks, (self.facts, stored.facts))
        return self.judgments == stored.judgments and own == theirs

    def without_lengths(self) -> "Content":
        return self._replace(facts={key: value for key, value in self.facts.items() if key != "lengths"})


def _without_blanks(facts: dict[str, Any]) -> dict[str, Any]:
    return facts | {"left_out": facts["left_out"] | {"blank_answers": 0, "not_trials": 0}}


def content_of(path: Path, options: Options, *, ask: bool = True) -> Content:
    """Read and check a file, and store nothing."""
    found, options = read_judgments(path, options, ask=ask)
    found.answers = _first_answers(found)
    if not found.answers:
        raise InputError(
            f"{path}: every answer is blank, rejected or not fully judged, so there is nothing to import."
        )
    _refuse_lookalikes(path, found.answers)
    measure_boxes(found)
    measures = measures_of(path, found, options)
    judgments = _under_pseudonyms(found.answers, options)
    names = {key: {each[key] for each in judgments} for key in ("item", "system", "worker", "split")}
    names["system"] |= {each.get("opponent") for each in judgments}
    counts = {f"{key}s": len(own - {None}) for key, own in names.items()}
    if counts["systems"] > MOST_SYSTEMS:
        raise InputError(
            f"{path}: {options.system} names {counts['systems']:,} systems, and the limit is "
            f"{MOST_SYSTEMS}. If their names end in an output's number, cut it off with ",
            Option("system_before"),
            ".",
        )
    if counts["splits"] > MOST_SPLITS:
        raise InputError(
            f"{path}: {options.split} names {counts['splits']:,} splits; the limit is {MOST_SPLITS}.",
            field="split",
        )
    counts = {
        "judgments": len({(each["stimulus"], each["worker"]) for each in judgments if each["worker"]})
    } | counts
    facts = {"measures": measures, "counts": counts, "notes": found.notes, "left_out": dict(+found.left_out)}
    marks = {key: True for key in ("simulated", "had_looks") if getattr(found, key)}
    return Content(facts | marks | _lengths(found.answers, options), judgments, found.columns)


def _lengths(answers: list[Answer], options: Options) -> dict[str, Any]:
    """Measure each system's outputs. One that several workers judged counts once."""
    if not all(each.texts for each in answers):
        return {}
    outputs = defaultdict[tuple[str, str], set[tuple[str, str, str]]](set)
    for each in answers:
        for system, text in zip((each.system, each.opponent), each.texts, strict=False):
            outputs[each.split, options.cut(system)].add((each.item, system, text))
    entries = [[*key, length_entry(text for *_, text in own)] for key, own in sorted(outputs.items())]
    return {"lengths": jsonable(entries)}


def _refuse_lookalikes(path: Path, answers: list[Answer]) -> None:
    """Taken as two, `Beam` and `beam` would each get a part of one system's judgments."""
    spellings: dict[tuple[str, str], str] = {}
    for answer in answers:
        for kind, name in (("system", answer.system), ("system", answer.opponent), ("split", answer.split)):
            first = spellings.setdefault((kind, normalize("NFKC", name).casefold()), name)
            if first != name:
                raise InputError(
                    f"{path}, row {answer.row}: the {kind} {name!r} looks like {first!r}. "
                    "Spell them alike, or give one another name."
                )


def _first_answers(found: Found) -> list[Answer]:
    kept: dict[tuple[str, ...], Answer] = {}
    for answer in found.answers:
        key = answer.identity
        blanks = sum(value is None for value in answer.ratings.values())
        if blanks == len(answer.ratings) and answer.boxes is None:
            found.left_out["blank_answers"] += 1
        elif key in kept:
            found.left_out["repeated"] += 1
        else:
            kept[key] = answer
            found.left_out["blank_ratings"] += blanks
    return list(kept.values())


def _under_pseudonyms(answers: list[Answer], options: Options) -> list[dict[str, Any]]:
    """Workers are numbered as they first appear, so a pseudonym says nothing of an id."""
    workers: dict[str, int] = {}
    stimuli: dict[tuple[str, ...], int] = {}
    return [
        {
            "split": each.split,
            "item": each.item,
            "system": options.cut(each.system),
            "stimulus": stimuli.setdefault(
                (each.split, each.item, each.stimulus or each.system), len(stimuli) + 1
            ),
            "worker": f"w{workers.setdefault(each.worker, len(workers) + 1):04}" if each.worker else None,
            "ratings": each.ratings,
            "boxes": each.boxes,
        }
        | ({"picture": each.picture} if each.picture else {})
        | ({"opponent": options.cut(each.opponent)} if each.opponent else {})
        | ({"length_lead": jsonable(length_lead(*each.texts))} if len(each.texts) == 2 else {})
        for each in answers
    ]
