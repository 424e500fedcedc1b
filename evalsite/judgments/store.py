"""Storing a file's judgments, for the command and the console alike."""

import hashlib
import json
from pathlib import Path
from typing import Any
from unicodedata import normalize

from analysis.messages import Option
from evalsite.audit.log import record
from evalsite.corpus.names import check_name
from evalsite.crowd.names import require_name_free
from evalsite.errors import InputError
from evalsite.judgments.boxes import measure_boxes
from evalsite.judgments.file_kinds import read_judgments
from evalsite.judgments.models import Import
from evalsite.judgments.records import Answer, Found, Options
from evalsite.judgments.scales import measures_of
from evalsite.storage.database import writing

KIND = "set of imported judgments"
MOST_SYSTEMS = 60
MOST_SPLITS = 30


def import_judgments(
    name: str, path: Path, options: Options, *, replace: bool = False
) -> tuple[Import, bool]:
    """Also returns whether anything changed."""
    check_name("judgment set", name)
    if not name[0].isalnum() or set(name) & set("/\\"):
        raise InputError(f"The name must start with a letter or a digit, and have no slash; found {name!r}.")
    facts, judgments = _content(path, options)
    digest = hashlib.sha256(json.dumps([facts, judgments], sort_keys=True).encode()).hexdigest()
    with writing():
        require_name_free(name, KIND)
        stored = Import.objects.filter(name=name).first()
        if stored and stored.digest == digest:
            return stored, False
        if stored and not replace:
            raise InputError(
                f"{name!r} holds other judgments or settings. Use another name, or ", Option("replace"), "."
            )
        stored = stored or Import(name=name)
        stored.digest, stored.facts, stored.judgments = digest, facts, judgments
        stored.save()
        record(name, f"Imported {facts['counts']['judgments']:,} judgments.")
    return stored, True


def _content(path: Path, options: Options) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    found, options = read_judgments(path, options)
    found.answers = _first_answers(found)
    if not found.answers:
        raise InputError(
            f"{path}: every answer is blank, rejected or not fully judged, so there is nothing to import."
        )
    _refuse_lookalikes(path, found.answers)
    measure_boxes(found)
    measures = measures_of(path, found, options)
    judgments = _under_pseudonyms(found.answers, options.system_before)
    counts = {
        f"{key}s": len({each[key] for each in judgments}) for key in ("item", "system", "worker", "split")
    }
    if counts["systems"] > MOST_SYSTEMS:
        raise InputError(
            f"{path}: {options.system} names {counts['systems']:,} systems, and the limit is "
            f"{MOST_SYSTEMS}. If their names end in an output's number, cut it off with ",
            Option("system_before"),
            ".",
        )
    if counts["splits"] > MOST_SPLITS:
        raise InputError(
            f"{path}: {options.split} names {counts['splits']:,} splits; the limit is {MOST_SPLITS}."
        )
    counts = {"judgments": len({(each["stimulus"], each["worker"]) for each in judgments})} | counts
    facts = {"measures": measures, "counts": counts, "notes": found.notes, "left_out": dict(+found.left_out)}
    return facts | ({"simulated": True} if found.simulated else {}), judgments


def _refuse_lookalikes(path: Path, answers: list[Answer]) -> None:
    """Taken as two, `Beam` and `beam` would each get a part of one system's judgments."""
    spellings: dict[tuple[str, str], str] = {}
    for answer in answers:
        for kind, name in (("system", answer.system), ("split", answer.split)):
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


def _under_pseudonyms(answers: list[Answer], system_before: str) -> list[dict[str, Any]]:
    """Workers are numbered as they first appear, so a pseudonym says nothing of an id."""
    workers: dict[str, int] = {}
    stimuli: dict[tuple[str, ...], int] = {}
    return [
        {
            "split": each.split,
            "item": each.item,
            "system": (system_before and each.system.rpartition(system_before)[0]) or each.system,
            "stimulus": stimuli.setdefault(
                (each.split, each.item, each.stimulus or each.system), len(stimuli) + 1
            ),
            "worker": f"w{workers.setdefault(each.worker, len(workers) + 1):04}",
            "ratings": each.ratings,
            "boxes": each.boxes,
        }
        | ({"picture": each.picture} if each.picture else {})
        for each in answers
    ]
