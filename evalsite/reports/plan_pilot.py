"""A stored study or game, read as the pilot of a larger one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analysis.messages import message_of
from analysis.power.assumptions import planned_measures, settled_by
from analysis.power.pilot import Spread, shared_by, spread_of, target_values
from analysis.power.task import RATING
from analysis.tasks import plan_of, results_of
from evalsite.corpus.models import HUMAN
from evalsite.crowd.subjects import find
from evalsite.errors import InputError
from evalsite.reports.kinds import reporter_of
from evalsite.reports.plan_settings import numbers_in

MEASURED = ("rate", "per_judgment", "agreement", "correlation", "shared", "sd")


class Pilot(NamedTuple):
    name: str
    pair: Sequence[str]
    question: str
    spread: Spread
    settled: dict[str, Any]
    """Arguments of `assume`."""
    warnings: list[str]


def questions_in(design: Mapping[str, Any]) -> list[str]:
    return [measure.name for measure in results_of(design).rated]


def question_in(design: Mapping[str, Any]) -> str:
    """Choose the question that is the main measure, or else the first."""
    questions, main = questions_in(design), plan_of(design).main
    return main if main in questions else questions[0]


def pair_in(design: Mapping[str, Any]) -> list[str]:
    """Choose the two systems that are likeliest to be close."""
    return sorted(design["systems"], key=lambda system: system == HUMAN)[:2]


def read_pilot(given: Mapping[str, Any]) -> Pilot:
    name = given["pilot"]
    try:
        subject = find(name)
        record = reporter_of(subject).record()
    except InputError as error:
        raise InputError(message_of(error), field="pilot") from error
    settled, pair = settled_by(subject.design), _pair(subject.labelled_design, given.get("compare"))
    measure, question = _measure(subject.labelled_design, given)
    _refuse_what_it_settles(given, settled["judgments"])
    if "quorum" in settled:
        try:
            record = record.under(quorum=numbers_in(given, measure).get("quorum"))
        except ValueError as error:
            raise InputError(str(error), field="quorum") from error
    if record.counted.empty:
        raise InputError(f"{name!r} has no fully judged targets yet.", field="pilot")
    values = target_values(record, question or measure, is_question=bool(question))
    try:
        spread = spread_of((values[pair[0]] - values[pair[1]]).dropna())
    except ValueError as error:
        raise InputError(
            f"{name!r} cannot speak for {pair[0]} and {pair[1]}: {error}.", field="pilot"
        ) from error
    shared = 0.0 if "shared" in planned_measures()[measure].unused else shared_by(record, pair)
    settled |= {"measure": measure, "measured_sd": spread.sd, "shared": shared}
    warnings = [warning for warning in record.warnings() if not warning.startswith("SENSITIVITY")]
    return Pilot(name, pair, question, spread, settled, warnings)


def _pair(design: Mapping[str, Any], chosen: Sequence[str] | None) -> Sequence[str]:
    systems = design["systems"]
    if len(systems) < 2:
        raise InputError(f"{design['name']!r} compares no systems.", field="pilot")
    if not chosen:
        return pair_in(design)
    if len(set(chosen) & set(systems)) != 2:
        raise InputError(f"Choose two of: {', '.join(systems)}.", field="compare")
    return chosen


def _measure(design: Mapping[str, Any], given: Mapping[str, Any]) -> tuple[str, str]:
    plan, questions, question = plan_of(design), questions_in(design), given.get("question")
    measure = given.get("measure") or (RATING.name if question else plan.sized_for()["measure"])
    if not plan.has_measure(measure) and not (measure == RATING.name and questions):
        raise InputError(
            f"{design['name']!r} did not measure {planned_measures()[measure].words}.", field="measure"
        )
    if measure != RATING.name:
        return measure, ""
    if question and question not in questions:
        raise InputError(f"Choose one of: {', '.join(questions)}.", field="question")
    return measure, question or question_in(design)


def _refuse_what_it_settles(given: Mapping[str, Any], judgments: int) -> None:
    if given.get("judgments") not in (None, judgments):
        raise InputError(f"The pilot had {judgments}, and says nothing of another number.", field="judgments")
    for name in MEASURED:
        if given.get(name) is not None and given[name] is not False:
            raise InputError(
                "The pilot's results take the place of this. Leave out one or the other.", field=name
            )
