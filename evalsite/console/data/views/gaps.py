"""Ordering Browse's targets by the gap between two systems."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet

from evalsite.console.data.gap_forms import GapForm
from evalsite.console.pages import errors_shown
from evalsite.console.speakers.views.scores import scores_address
from evalsite.corpus.models import Dataset
from evalsite.reports.examples.choice import Choice


@contextmanager
def scoring_offered(dataset: Dataset, form: GapForm, context: dict[str, Any]) -> Iterator[None]:
    """Show errors on the form. For scores that need a job, link to the page that starts it."""
    from evalsite.reports.examples.scores import NotScoredError

    with errors_shown(form):
        try:
            yield
        except NotScoredError as error:
            context["unscored"] = {"text": str(error), "address": scores_address(dataset, *error.asked)}


class ByGap:
    """Some targets, with the first system's largest lead first, and those that have no gap last."""

    def __init__(self, dataset: Dataset, form: GapForm, targets: QuerySet[Any], split: str | None) -> None:
        from evalsite.reports.examples.figure import results_for

        self.systems = form.systems()
        results = results_for(
            dataset, self.systems, [split] if split else [], Choice(**form.measured()), waits=False
        )
        assert results is not None
        keys = dict(targets.values_list("source_id", "pk"))
        self.results, self._gaps = results, results.gaps(list(keys))
        self.keys = [*map(keys.pop, self._gaps.index.tolist()), *keys.values()]
        self.with_gap, self.without_gap = len(self._gaps), len(keys)
        self.tally = results.tally_in_words(self._gaps, self.systems)

    def card(self, ref_id: str) -> dict[str, Any]:
        """Give the gap and both systems' results on one target."""
        if ref_id not in self._gaps.index:
            return {"gap": None}
        gap = self.results.printed_gap(self._gaps[ref_id])
        return {"gap": gap, "results": [(name, self.results.result(name, ref_id)) for name in self.systems]}
