"""A stored study or game, read as the pilot of a larger one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analysis.power.assumptions import MEASURES, settled_by
from analysis.power.pilot import Spread, shared_by, spread_of, target_values
from analysis.studies import Record
from analysis.studies.measures import questions_of
from evalsite.corpus.models import HUMAN
from evalsite.crowd.subjects import find
from evalsite.errors import InputError
from evalsite.reports.kinds import reporter_of
from evalsite.reports.plan_settings import SettingError, numbers_in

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
    return [] if design["task"] == "game" else [question["name"] for question in questions_of(design)]


def pair_in(design: Mapping[str, Any]) -> list[str]:
    """The two that are likeliest to be close."""
    return sorted(design["systems"], key=lambda system: system == HUMAN)[:2]


def read_pilot(given: Mapping[str, Any]) -> Pilot:
    name = given["pilot"]
    try:
        subject = find(name)
        record = reporter_of(subject).record()
    except InputError as error:
        raise SettingError("pilot", str(error)) from error
    settled, pair = settled_by(subject.design), _pair(subject.design, given.get("compare"))
    measure, question = _measure(subject.design, given, settled["measure"])
    _refuse_what_it_settles(given, settled["judgments"])
    if isinstance(record, Record):
        try:
            record = record.under(quorum=numbers_in(given, measure).get("quorum"))
        except ValueError as error:
            raise SettingError("quorum", str(error)) from error
    if record.counted.empty:
        raise SettingError("pilot", f"{name!r} has no fully judged targets yet.")
    values = target_values(record, measure, question)
    try:
        spread = spread_of((values[pair[0]] - values[pair[1]]).dropna())
    except ValueError as error:
        raise SettingError("pilot", f"{name!r} cannot speak for {pair[0]} and {pair[1]}: {error}.") from error
    settled |= {"measure": measure, "measured_sd": spread.sd, "shared": shared_by(record, pair)}
    warnings = [warning for warning in record.warnings() if not warning.startswith("SENSITIVITY")]
    return Pilot(name, pair, question, spread, settled, warnings)


def _pair(design: Mapping[str, Any], chosen: Sequence[str] | None) -> Sequence[str]:
    systems = design["systems"]
    if len(systems) < 2:
        raise SettingError("pilot", f"{design['name']!r} compares no systems.")
    if not chosen:
        return pair_in(design)
    if len(set(chosen) & set(systems)) != 2:
        raise SettingError("compare", f"Choose two of: {', '.join(systems)}.")
    return chosen


def _measure(design: Mapping[str, Any], given: Mapping[str, Any], main: str) -> tuple[str, str]:
    questions, question = questions_in(design), given.get("question")
    measure = given.get("measure") or ("rating" if question else main)
    if measure != main and not (measure == "rating" and questions):
        raise SettingError("measure", f"{design['name']!r} did not measure {MEASURES[measure]}.")
    if measure != "rating":
        return measure, ""
    if question and question not in questions:
        raise SettingError("question", f"Choose one of: {', '.join(questions)}.")
    return measure, question or questions[0]


def _refuse_what_it_settles(given: Mapping[str, Any], judgments: int) -> None:
    if given.get("judgments") not in (None, judgments):
        raise SettingError("judgments", f"The pilot had {judgments}, and says nothing of another number.")
    for name in MEASURED:
        if given.get(name) is not None and given[name] is not False:
            raise SettingError(
                name, "The pilot's results take the place of this. Leave out one or the other."
            )
