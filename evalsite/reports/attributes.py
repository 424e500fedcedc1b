"""How people and systems refer, for the command and the page alike."""

from collections.abc import Sequence
from pathlib import Path

from django.db.models import Count, Max
from tqdm import tqdm

from analysis.attributes import Tagger
from analysis.attributes.dice import BASELINE, PEOPLE
from analysis.attributes.language import LanguageError
from analysis.attributes.report import Analysis, analyse
from analysis.attributes.word_file import tagger_from, words_digest
from analysis.messages import message_of
from analysis.studies.report import Report
from evalsite.corpus.models import HUMAN, Expression
from evalsite.crowd.design_file import keys_in, read_keys
from evalsite.errors import InputError
from evalsite.reports.sources import Source
from evalsite.storage.caches import ANALYSES, WORDS


def read_words(path: Path) -> Tagger:
    try:
        return tagger_from(read_keys(path))
    except (InputError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error


def analysis_of(source: Source, names: Sequence[str], split: str | None, tagger: Tagger) -> Analysis:
    if reserved := {BASELINE, PEOPLE} & set(names):
        raise InputError(f"{reserved.pop()!r} names a row of the analysis. Give the system another name.")
    systems = {name: source.said(name, split) for name in names if name != HUMAN}
    targets, references = source.described(split)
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
            raise InputError(message_of(error)) from error


def keep_words(content: bytes) -> str:
    """Keep an uploaded word list for a week, and give the name under which `kept_words` finds it."""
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
        dataset = source.dataset
        outputs = Expression.objects.filter(system__dataset=dataset, system__name__in=names)
        asked = [words_digest(tagger), source.name, source.row.created_at, names, split]
        asked += dataset.systems.filter(name__in=names).order_by("pk").values_list("pk", "name")
        return [*asked, dataset.fingerprint, outputs.aggregate(Count("pk"), Max("pk")), *source.state()]

    def make() -> Report:
        made = analysis_of(source, names, split, tagger)
        return Report(made.summary, made.tables, charts=made.charts)

    return ANALYSES.kept(state, make)
