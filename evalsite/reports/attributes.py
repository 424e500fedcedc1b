"""How people and systems refer, for the command and the page alike."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from django.db.models import Count, Max
from tqdm import tqdm

from analysis.attributes import Tagger
from analysis.attributes.dice import BASELINE, PEOPLE
from analysis.attributes.language import LanguageError
from analysis.attributes.record import Said, Target
from analysis.attributes.report import Analysis, analyse
from analysis.attributes.word_file import tagger_from, words_digest
from analysis.studies.report import Report
from evalsite.corpus.lookup import require, require_split, require_targets, split_order, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset, Expression, Object
from evalsite.crowd.design_file import keys_in, read_keys
from evalsite.errors import InputError
from evalsite.game.counted_expressions import verified_in
from evalsite.game.models import Game
from evalsite.game.to_dataset import records_of
from evalsite.storage.caches import ANALYSES, WORDS

Source = Dataset | Game


def find_source(name: str) -> Source:
    """A dataset goes before a game of the same name."""
    known: dict[str, Source] = {game.name: game for game in Game.objects.all()}
    known |= {dataset.name: dataset for dataset in Dataset.objects.all()}
    require("dataset or game", name, known)
    return known[name]


def read_words(path: Path) -> Tagger:
    try:
        return tagger_from(read_keys(path))
    except (InputError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error


def dataset_of(source: Source) -> Dataset:
    return source.dataset if isinstance(source, Game) else source


def splits_of(source: Source) -> list[str]:
    return sorted(source.targets.values_list("split", flat=True).distinct(), key=split_order)


def analysis_of(
    source: Source, names: Sequence[str] = (), split: str | None = None, tagger: Tagger | None = None
) -> Analysis:
    if reserved := {BASELINE, PEOPLE} & set(names):
        raise InputError(f"{reserved.pop()!r} names a row of the analysis. Give the system another name.")
    dataset = dataset_of(source)
    systems = {name: _said(dataset, name, split) for name in names if name != HUMAN}
    targets, references = _played(source, split) if isinstance(source, Game) else _stored(source, split)
    speakers = [references, *systems.values()]
    common = [target.id for target in targets if all(target.id in said for said in speakers)]
    if not common:
        sizes = {name: sum(target.id in said for target in targets) for name, said in systems.items()}
        has = ", ".join(f"{name} describes {size:,}" for name, size in sizes.items())
        raise InputError(
            f"No target of {split or source.name} has a reference and an expression from every system "
            f"(of {len(targets):,} targets, {has or 'none has a reference'})."
        )
    total = sum(len(said[target]) for said in speakers for target in common)
    with tqdm(total=total, desc="Tagging", unit="expression", leave=False, delay=1, disable=None) as bar:
        try:
            return analyse(
                source.name, targets, references, systems, split=split, tagger=tagger, progress=bar.update
            )
        except LanguageError as error:
            raise InputError(str(error)) from error


def keep_words(content: bytes) -> str:
    """Returns the name under which `kept_words` finds the list, for a week."""
    try:
        tagger = tagger_from(keys_in(content))
    except ValueError as error:
        raise InputError(str(error)) from error
    WORDS.set(name := words_digest(tagger), tagger.words)
    return name


def kept_words(name: str) -> Tagger:
    if not name:
        return Tagger()
    words = WORDS.get(name)
    if words is None:
        raise InputError("That word list is no longer kept. Upload it again.")
    return Tagger(words)


def kept_analysis(source: Source, names: Sequence[str], split: str | None, tagger: Tagger) -> Report:
    def state() -> object:
        dataset = dataset_of(source)
        outputs = Expression.objects.filter(system__dataset=dataset, system__name__in=names)
        parts: list[object] = [words_digest(tagger), source.name, source.created_at, names, split]
        parts += [dataset.fingerprint, outputs.aggregate(Count("pk"), Max("pk"))]
        if isinstance(source, Game):
            parts.append(list(verified_in(source).filter(withheld=False).order_by("pk").values_list("pk")))
        return parts

    def make() -> Report:
        made = analysis_of(source, names, split, tagger)
        return Report(made.summary, made.tables, charts=made.charts)

    return ANALYSES.kept(state, make)


def _said(dataset: Dataset, system: str, split: str | None) -> Said:
    ref_ids = dict(dataset.targets.values_list("pk", "source_id"))
    return {ref_ids[key]: texts for key, texts in texts_by_target(dataset, system, split).items()}


def _stored(dataset: Dataset, split: str | None) -> tuple[list[Target], Said]:
    require_targets(dataset)
    rows = dataset.targets.order_by("pk")
    if split is not None:
        require_split(dataset, split)
        rows = rows.filter(split=split)
    return _targets(dataset, list(rows.values_list("source_id", "object__source_id"))), _said(
        dataset, HUMAN, split
    )


def _played(game: Game, split: str | None) -> tuple[list[Target], Said]:
    described = records_of(game).targets
    if not described:
        raise InputError(f"The game {game.name!r} has no verified expressions yet.")
    if split is not None:
        require("split", split, {each.split for each in described}, f" with verified expressions in {game}")
    wanted = [(each.id, each.object_id) for each in described if split in (None, each.split)]
    return _targets(game.dataset, wanted), {
        each.id: [said.text for said in each.references] for each in described
    }


def _targets(dataset: Dataset, wanted: Sequence[tuple[str, str]]) -> list[Target]:
    """From pairs of ref_id and object id. Masks are left unread, since they are most of a dataset."""
    pictures = {row[0]: row[1:] for row in dataset.pictures.values_list("pk", "source_id", "width", "height")}
    columns = ("source_id", "picture_id", "category", "crowd", "x", "y", "width", "height")
    objects, scenes = {}, defaultdict(list)
    for key, picture, category, crowd, *box in Object.objects.filter(picture__dataset=dataset).values_list(
        *columns
    ):
        objects[key] = picture, category, box
        if not crowd:
            scenes[picture].append((key, category))
    targets = []
    for ref_id, key in wanted:
        picture, category, (x, y, wide, tall) = objects[key]
        image_id, width, height = pictures[picture]
        others = [its for other, its in scenes[picture] if other != key]
        targets.append(
            Target(ref_id, image_id, (x, y, wide, tall), (width, height), category or None, others)
        )
    return targets
