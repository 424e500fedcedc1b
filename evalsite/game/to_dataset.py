"""A game's verified expressions as a dataset."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from analysis.messages import Message, Remedy
from evalsite.corpus.export import scenes_of
from evalsite.corpus.models import Dataset
from evalsite.corpus.records import DatasetRecords, ReferenceRecord, TargetRecord
from evalsite.corpus.store import Stored, prepare_dataset, stored_files
from evalsite.crowd.subjects import locked
from evalsite.errors import InputError
from evalsite.game.counted_expressions import omission_of, verified_in
from evalsite.game.models import Game, Phrase
from evalsite.game.words import JOINERS
from evalsite.storage.database import writing

APOSTROPHES = "'\N{RIGHT SINGLE QUOTATION MARK}"


def cleaned(text: str) -> str:
    """Lower case without punctuation, as in RefCOCO, in any script. Text of symbols alone is kept."""
    letters = (c for c in unicodedata.normalize("NFC", text.lower()) if c not in APOSTROPHES)
    spaced = "".join(c if c in JOINERS or unicodedata.category(c)[0] in "LMN" else " " for c in letters)
    return " ".join(spaced.split()) if any(map(str.isalnum, spaced)) else " ".join(text.split())


def ref_ids(game: Game) -> dict[int, str]:
    """By game target, in the order of the draw.

    One that had references keeps its id, so that systems' outputs for the source fit the harvest. The
    others are numbered after all of the source's, and so are the same in every harvest of the game.
    """
    taken = game.dataset.targets.values_list("source_id", flat=True)
    first = 1 + max((int(each) for each in taken if each.isdecimal()), default=-1)
    drawn = game.targets.order_by("id").values_list("id", "source__source_id")
    return {key: source or str(number) for number, (key, source) in enumerate(drawn, first)}


def harvested_in(game: Game) -> set[int]:
    """The primary keys of the expressions that go into the dataset."""
    return set(verified_in(game).filter(withheld=False).values_list("id", flat=True))


def said_in(game: Game) -> QuerySet[Phrase]:
    """The players' expressions. Each one's place here, from 0, is its id in every dataset of the game."""
    return game.phrases.filter(kind=Phrase.Kind.PLAYER).order_by("id")


def records_of(game: Game, verified: Collection[int] | None = None) -> DatasetRecords:
    """The dataset of the expressions that `harvested_in` gave earlier, or else gives now."""
    said, references = said_in(game), defaultdict(list)
    verified = harvested_in(game) if verified is None else verified
    for number, (key, target, text) in enumerate(said.values_list("id", "target_id", "text")):
        if key in verified:
            references[target].append(ReferenceRecord(str(number), cleaned(text), text))
    ids = ref_ids(game)
    drawn = game.targets.order_by("id").values_list("id", "object__source_id", "split", "picture__source_id")
    described = [row for row in drawn if row[0] in references]
    # Players may be playing, so the scenes are narrowed to the expressions that were read above.
    shown = {picture for *_, picture in described}
    pictures, objects = scenes_of(game.dataset.pictures.filter(pk__in=said.values("target__picture")))
    return DatasetRecords(
        [each for each in pictures if each.id in shown],
        [each for each in objects if each.picture_id in shown],
        [TargetRecord(ids[key], ann_id, split, references[key]) for key, ann_id, split, _ in described],
        game.dataset.scheme or "unc",
    )


def store_harvest(game: Game, name: str) -> Stored:
    """Store the verified expressions as a dataset, which shares the source's picture files."""
    while True:
        erased = game.players.filter(erased=True).count()
        if not (records := records_of(game)).targets:
            omission = omission_of(game) or ""
            raise InputError(f"The game {game.name!r} has no verified expressions yet. {omission}".strip())
        store = prepare_dataset(name, records, lambda lack: stored_files(game.dataset, {p.id for p in lack}))
        with writing():
            stored = store()
            # An erasure that came since the texts were read has not seen this dataset. A later one will.
            locked(game)
            if game.players.filter(erased=True).count() == erased:
                return stored
            transaction.set_rollback(True)


def harvest_warnings(dataset: Dataset) -> list[str]:
    splits = sorted(dataset.targets.values_list("split", flat=True).distinct())
    lacking = [split for split in ("train", "val") if split not in splits]
    if not lacking:
        return []
    options = " and ".join(f"--{split}-split" for split in lacking)
    fault = f"{dataset} has no {' or '.join(lacking)} split, only {', '.join(splits)}. "
    remedy = Remedy(f"give `train` {options}.", "choose other splits when you train.")
    return [Message(fault, "To train on it, collect more, or ", remedy)]
