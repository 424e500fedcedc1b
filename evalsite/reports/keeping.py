"""Results kept on disk until their data change, since a page's figures are asked of several processes."""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from django.core.cache.backends.filebased import FileBasedCache
from django.db.models import Count, Max, Sum

from analysis import __version__, games
from analysis.games.systems import judged_rounds
from analysis.studies import Report
from analysis.studies.build import report_as_ruled
from analysis.studies.cells import Judged, judged_in
from evalsite.caches import cache_folder, remove_older
from evalsite.game.models import Game
from evalsite.reports.collect_game import collect_game
from evalsite.reports.results import record_under
from evalsite.studies.models import Answer, Exclusion, Study

Made = TypeVar("Made")
KEPT_SECONDS = 3600


class Results(NamedTuple):
    report: Report
    judged: Judged


def shelf(name: str) -> FileBasedCache:
    return FileBasedCache(str(cache_folder(name)), {"TIMEOUT": KEPT_SECONDS})


def kept(kind: str, state: Callable[[], object], make: Callable[[], Made]) -> Made:
    """`state` must differ whenever what is made would."""

    def key() -> str:
        return hashlib.sha256(repr((__version__, state())).encode()).hexdigest()

    cache = shelf(kind)
    made: Made | None = cache.get(before := key())
    if made is None:
        made = make()
        # If the data moved meanwhile, this belongs to neither state.
        if key() == before:
            cache.set(before, made)
        remove_older(kind, KEPT_SECONDS)
    return made


def kept_results(subject: Study | Game, **rules: Any) -> Results:
    rules = {name: value for name, value in rules.items() if value != subject.design[name]}

    def state() -> object:
        own = (subject.name, subject.created_at, subject.digest, subject.state, subject.dataset.fingerprint)
        return own, rules, _played(subject) if isinstance(subject, Game) else _answered(subject)

    def make() -> Results:
        if isinstance(subject, Game):
            played = collect_game(subject)
            return Results(games.build_report(played), judged_rounds(played))
        record = record_under(subject, **rules)
        return Results(report_as_ruled(record), judged_in(record))

    return kept("reports", state, make)


def _answered(study: Study) -> object:
    """Answers are never changed, so their count and the last id tell of any that came or were erased."""
    return (
        study.simulated,
        Answer.objects.filter(trial__worker__study=study).aggregate(Count("pk"), Max("pk")),
        study.slots.filter(trial__finished_at__isnull=False).aggregate(Count("pk"), Sum("trial")),
        list(study.workers.order_by("pk").values_list("pk", "excluded", "unconfirmed")),
        list(Exclusion.objects.filter(worker__study=study).order_by("pk").values_list()),
    )


def _played(game: Game) -> object:
    players = game.players.order_by("pk").values_list(
        "pk", "finished_at", "excluded", "unconfirmed", "erased"
    )
    return [
        list(players),
        list(game.rounds.order_by("pk").values_list()),
        list(game.phrases.order_by("pk").values_list()),
    ]
