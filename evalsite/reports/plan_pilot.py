"""A stored study or game, read as the pilot of a larger one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analysis.messages import message_of
from analysis.power.assumptions import planned_measures, settled_by
from analysis.power.pilot import Spread, shared_by, spread_of, target_values
from analysis.power.task import RATING
from analysis.studies.record import Record
from analysis.studies.waves.records import ACROSS, Waves
from analysis.studies.waves.wording import named, warnings_of
from analysis.tasks import plan_of, results_of
from evalsite.corpus.models import HUMAN
from evalsite.crowd.models import Subject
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


def design_of(pilot: Subject) -> dict[str, Any]:
    """Give a pilot's design, with the systems of later waves as `added`."""
    design = pilot.labelled_design
    return design | {"added": [name for name in pilot.systems if name not in design["systems"]]}


def pair_in(design: Mapping[str, Any]) -> list[str]:
    """Choose the two systems that are likeliest to be close, from the first wave if it has two."""
    return [*sorted(design["systems"], key=lambda system: system == HUMAN), *design["added"]][:2]


def read_pilot(given: Mapping[str, Any]) -> Pilot:
    name = given["pilot"]
    try:
        subject = find(name)
        record = reporter_of(subject).record()
    except InputError as error:
        raise InputError(message_of(error), field="pilot") from error
    settled, pair = settled_by(subject.design), _pair(design_of(subject), given.get("compare"))
    measure, question = _measure(subject.labelled_design, given)
    _refuse_what_it_settles(given, settled["judgments"])
    if "quorum" in settled:
        try:
            record = record.under(quorum=numbers_in(given, measure).get("quorum"))
        except ValueError as error:
            raise InputError(str(error), field="quorum") from error
    warnings = record.warnings()
    if isinstance(record, Record) and record.is_extended:
        record, warnings = _within_waves(Waves(record), pair)
    if record.counted.empty:
        raise InputError(f"{name!r} has no fully judged targets yet.", field="pilot")
    values = target_values(record, question or measure, is_question=bool(question), pair=pair)
    try:
        spread = spread_of((values[pair[0]] - values[pair[1]]).dropna())
    except ValueError as error:
        raise InputError(
            f"{name!r} cannot speak for {pair[0]} and {pair[1]}: {error}.", field="pilot"
        ) from error
    shared = 0.0 if "shared" in planned_measures()[measure].unused else shared_by(record, pair)
    settled |= {"measure": measure, "measured_sd": spread.sd, "shared": shared}
    warnings = [warning for warning in warnings if not warning.startswith("SENSITIVITY")]
    return Pilot(name, pair, question, spread, settled, warnings)


def _within_waves(waves: Waves, pair: Sequence[str]) -> tuple[Record, list[str]]:
    """Keep what the pair is compared on in an extended study, and give the warnings that go with that."""
    basis = waves.basis(pair, waves.whole.design["splits"])
    if basis.kind == ACROSS:
        raise InputError(
            f"{pair[0]} and {pair[1]} share no wave, so their differences hold those of two crowds. "
            "Choose two systems that were judged together.",
            field="compare",
        )
    said = f"EXTENDED: the pilot is read in {named(basis.waves)}, where both were judged, each target once."
    warnings = warnings_of(waves.whole, {each: waves.records[each].warnings() for each in basis.waves}, said)
    return waves.record_at(basis.places), warnings


def _pair(design: Mapping[str, Any], chosen: Sequence[str] | None) -> Sequence[str]:
    systems = [*design["systems"], *design["added"]]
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
