"""Drawing a game's targets and recordings. Nothing here writes."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

from analysis.messages import Message, Remedy
from evalsite.corpus.lookup import require_split, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset, Object
from evalsite.corpus.readers.unc import mostly_inside
from evalsite.corpus.records import PictureRecord
from evalsite.crowd.offensive import offensive_in
from evalsite.crowd.review import note_on_dropped, require_droppable
from evalsite.crowd.seeded_order import lot
from evalsite.crowd.texts import as_shown
from evalsite.errors import InputError
from evalsite.game.design import GameDesign
from evalsite.game.models import Phrase
from evalsite.game.words import banned_in

NEW_SPLITS = ("train",) * 8 + ("val", "test")
"""Drawn by picture, for a dataset that has no splits of its own."""

NO_PICTURE = Message("have no picture", Remedy(" (run import_dataset again with --images)"))
FILLERS = 500
CHECK_POOL = 20
"""Players draw their checks from about this many, so that one unclear reference does not fail them all."""
LARGE = 0.25
"""A careless click too often lands on an object with more of its picture than this."""


@dataclass
class Drawn:
    object: int
    name: str
    """The object's id in the user's files, which unlike our keys is the same in every installation."""
    picture: int
    split: str
    alone: bool
    source: int | None
    references: list[str]
    large: bool
    recordings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    design: GameDesign
    dataset: Dataset
    drawn: list[Drawn]
    notes: list[str]
    reserved: list[Drawn]
    """Outside the draw: those for practice, then those for checks."""
    replacements: frozenset[int] = frozenset()
    """The objects that are drawn only because others were dropped."""

    @property
    def pictures(self) -> set[int]:
        return {each.picture for each in self.drawn + self.reserved}


def make_plan(design: GameDesign, dataset: Dataset, held_only: bool) -> Plan:
    notes: list[str] = []
    if dataset.targets.exists():
        for split in design.splits:
            require_split(dataset, split)
    elif design.splits or design.systems:
        raise InputError(f"{dataset} has no expressions yet, so it has no splits or systems. Leave them out.")
    ids = Object.objects.filter(picture__dataset=dataset).values_list("source_id", flat=True)
    require_droppable(design.dropped, ids, f"object in {dataset} with the id")
    playable = _candidates(design, dataset, notes, held_only)
    pool, dropped = list(playable), set(design.dropped)
    for system in design.systems:
        pool = _with_recordings(design, system, texts_by_target(dataset, system), pool, notes)
    notes += note_on_dropped(sum(each.name in dropped for each in pool))
    if all(each.name in dropped for each in pool):
        causes = (Message(" ", note) for note in notes)
        at_fault = "targets" if pool else "objects"
        raise InputError(f"No object of {dataset} can be played.", *causes, field=at_fault)
    # Systems are compared on a plain random sample. Collecting starts where expressions are lacking.
    pool.sort(
        key=lambda each: (
            (False, 0) if design.systems else (each.alone, len(each.references)),
            lot(design.seed, "target", each.name),
        )
    )
    drawn = _first_of_each_split(design, [each for each in pool if each.name not in dropped], notes)
    fresh = frozenset(t.object for t in drawn) - {t.object for t in _first_of_each_split(design, pool, [])}
    reserved: list[Drawn] = []
    if design.practice or design.checks:
        if design.splits:
            playable = _candidates(design.model_copy(update={"splits": []}), dataset, [], held_only)
        reserved = _reserve(design, dataset, playable, drawn, notes)
    taken = {each.object for each in reserved}
    return Plan(design, dataset, [each for each in drawn if each.object not in taken], notes, reserved, fresh)


def foresee(design: GameDesign, dataset: Dataset, coming: Collection[str]) -> None:
    """Draw as if each system that is still to come had a text for every target, as people have."""
    systems = dict.fromkeys(HUMAN if name in coming else name for name in design.systems)
    make_plan(design.model_copy(update={"systems": list(systems)}), dataset, False)


def known_of(plan: Plan) -> list[tuple[Drawn, Phrase.Kind, str]]:
    """The practice rounds, then the pool of checks."""
    return [
        (t, Phrase.Kind.PRACTICE if number < plan.design.practice else Phrase.Kind.CHECK, text)
        for number, t in enumerate(plan.reserved)
        if (text := filler_of(plan.design, t))
    ]


def warm_ups_of(plan: Plan) -> list[tuple[Drawn, str]]:
    """References for lone listeners when nothing else waits."""
    if plan.design.systems:
        return []
    # The last to be described, so that hearing one seldom costs a player a target.
    last = sorted((t for t in reversed(plan.drawn) if t.references), key=lambda t: t.alone)[:FILLERS]
    return [(t, text) for t in last if (text := filler_of(plan.design, t))]


def _reserve(
    design: GameDesign, dataset: Dataset, playable: list[Drawn], drawn: list[Drawn], notes: list[str]
) -> list[Drawn]:
    """Choose objects for practice and checks, outside the draw if possible: nobody meets one twice."""
    dropped, played = set(design.dropped), {each.object for each in drawn}
    line = [each for each in playable if each.references and each.name not in dropped]
    line.sort(key=lambda each: (each.large, lot(design.seed, "reserve", each.name)))
    least = design.practice + design.checks
    wanted = design.practice + (max(CHECK_POOL, 2 * design.checks) if design.checks else 0)
    spare = list(islice((t for t in line if t.object not in played and filler_of(design, t)), wanted))
    if len(spare) >= least:
        return spare
    kept = list(islice((t for t in line if t.object in played and filler_of(design, t)), wanted))
    if not spare and not kept:
        raise InputError(
            f"practice and checks are made from human references, and {dataset} has none that this game "
            "allows. Leave both out, or collect some first and play on the dataset ",
            Remedy("that `game dataset` makes.", "made of them."),
            field="practice",
        )
    if design.targets is not None or len(spare) + len(kept) < least or len(drawn) <= least:
        raise InputError(
            f"practice and checks need {least} objects with human references besides the targets, "
            f"and {dataset} has {len(spare)}. Ask for fewer of them, or for fewer targets.",
            field="practice",
        )
    kept = kept[: max(least, min(wanted, len(drawn) // 10)) - len(spare)]
    notes.append(f"Objects kept for practice and checks, and so not among the targets: {len(kept):,}.")
    return spare + kept


def filler_of(design: GameDesign, target: Drawn) -> str | None:
    """A reference that a player of this game could have written, and that is not flagged as offensive."""
    fit = [text for text in target.references if text.strip() and not banned_in(text, design.banned)]
    fit = [text for text in fit if not offensive_in(text)]
    return _one_of(fit, design, target) if fit else None


def _one_of(references: list[str], design: GameDesign, target: Drawn) -> str:
    chosen = min(range(len(references)), key=lambda n: lot(design.seed, "reference", target.name, n))
    return references[chosen]


def _candidates(design: GameDesign, dataset: Dataset, notes: list[str], held_only: bool) -> list[Drawn]:
    said = texts_by_target(dataset, HUMAN)
    sources = defaultdict(list)
    split_of: dict[int, str] = {}
    rows = dataset.targets.order_by("id").values_list("id", "object", "object__picture", "split")
    for target, thing, picture, split in rows:
        if not design.splits or split in design.splits:
            sources[thing].append((target, split))
            split_of.setdefault(picture, split)
    pictures = {each.pk: each for each in dataset.pictures.all()}
    if not split_of:
        split_of = {
            key: NEW_SPLITS[int.from_bytes(lot(design.seed, "split", each.source_id)) % len(NEW_SPLITS)]
            for key, each in pictures.items()
        }
    columns = ("id", "source_id", "picture", "category", "crowd", "x", "y", "width", "height")
    things = list(Object.objects.filter(picture__dataset=dataset).values_list(*columns))
    kinds = Counter((picture, category) for _, _, picture, category, *_ in things)
    takes_all = design.objects == "all" or not said

    pool, left_out = [], Counter[str]()
    for key, name, picture, category, crowd, x, y, width, height in things:
        if picture not in split_of or not (key in sources or (takes_all and not crowd)):
            continue
        frame, own = pictures[picture], sources.get(key, [])
        if held_only and not frame.file:
            left_out[NO_PICTURE] += 1
        elif not mostly_inside((x, y, width, height), PictureRecord("", "", frame.width, frame.height)):
            left_out["have a box that is empty or mostly outside the picture"] += 1
        elif not own and width * height < design.smallest * frame.width * frame.height:
            left_out[f"cover less of their picture than smallest = {design.smallest:g}"] += 1
        else:
            source, split = own[0] if own else (None, split_of[picture])
            references = [text for target, _ in own for text in said.get(target, [])]
            alone, large = kinds[picture, category] == 1, width * height > LARGE * frame.width * frame.height
            pool.append(Drawn(key, name, picture, split, alone, source, references, large))
    notes += [Message("Objects left out because they ", why, f": {n:,}.") for why, n in left_out.items()]
    return pool


def _with_recordings(
    design: GameDesign, system: str, said: dict[int, list[str]], pool: list[Drawn], notes: list[str]
) -> list[Drawn]:
    kept = []
    for each in pool:
        if texts := said.get(each.source or 0):
            text = _one_of(texts, design, each) if system == HUMAN else texts[0]
            each.recordings[system] = as_shown(text)
            kept.append(each)
    if len(kept) < len(pool):
        notes.append(f"{len(pool) - len(kept):,} objects have no expression from {system!r}.")
    return kept


def _first_of_each_split(design: GameDesign, pool: list[Drawn], notes: list[str]) -> list[Drawn]:
    if design.targets is None:
        return pool
    seen, drawn = Counter[str](), []
    for each in pool:
        group = each.split if design.splits else ""
        seen[group] += 1
        if seen[group] <= design.targets:
            drawn.append(each)
    for group in design.splits or [""]:
        if seen[group] < design.targets:
            where = f" of {group}" if group else ""
            raise InputError(
                f"targets = {design.targets} is too many: {seen[group]:,} objects{where} can be played.",
                *(Message(" ", note) for note in notes),
                field="targets",
            )
    return drawn
