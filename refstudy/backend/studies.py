"""Drafting, running and reporting studies and games."""

from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w
from django.utils.module_loading import import_string

from analysis.messages import Option, message_of
from analysis.studies.report import Report
from evalsite.crowd import lifecycle
from evalsite.crowd.design_file import keys_in, read_catalogue, read_keys
from evalsite.crowd.drafts import create_draft
from evalsite.crowd.languages import ENGLISH
from evalsite.crowd.models import Reported
from evalsite.crowd.status import status_of
from evalsite.crowd.subjects import KINDS, find, kind_of
from evalsite.errors import InputError
from evalsite.reports.export import export_named
from evalsite.reports.kinds import reporter_of
from evalsite.studies.models import Study
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.simulation.outcome import outcome_of
from evalsite.studies.simulation.spammers import MOST_SPAMMERS
from evalsite.studies.status import worker_rows
from refstudy.backend.caller import say, warn
from refstudy.backend.systems import metrics_for


def require(name: str) -> None:
    find(name, Reported)


def create(noun: str, file: Path | None, given: dict[str, Any]) -> str:
    try:
        draft = create_draft(import_string(KINDS[noun]), _keys(file, given), None if given else file)
    except InputError as error:
        raise InputError(f"{file}: " if file else "", message_of(error)) from error
    say(str(draft))
    return draft.name


def _keys(file: Path | None, given: dict[str, Any]) -> dict[str, Any]:
    """Lay the keywords over the file's keys, and pass them through TOML for the checks that a file gets."""
    keys = (read_keys(file) if file else {}) | given
    if isinstance(catalogue := keys.pop("catalogue", None), str):
        catalogue = read_catalogue(Path(catalogue), str(keys.get("language", ENGLISH)))
    return keys_in(tomli_w.dumps(keys).encode()) | ({} if catalogue is None else {"catalogue": catalogue})


def open_to_all(name: str, **how: bool) -> str:
    return lifecycle.open_subject(name, **how).join_link


def pause(name: str) -> None:
    lifecycle.pause_subject(name)


def close(name: str) -> None:
    lifecycle.close_subject(name)


def status(name: str) -> dict[str, Any]:
    subject = find(name)
    if problem := kind_of(subject).decide(subject):
        warn(problem)
    return status_of(find(name))


def workers(name: str) -> pd.DataFrame:
    rows = [row | {"state": str(row["state"])} for row in worker_rows(find(name, Study))]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["worker", "state", "code"])


def simulate(name: str, seed: int, spammers: float) -> None:
    if not 0 <= spammers <= MOST_SPAMMERS:
        raise InputError(Option("spammers"), f" is a share from 0 to {MOST_SPAMMERS}, such as 0.2.")
    kinds: dict[str, str] = {}
    fill_directly(name, spammers=spammers, seed=f"{seed}:", on_join=kinds.__setitem__)
    say(outcome_of(find(name, Study), kinds, spammers))


def report(name: str, slow_metrics: bool, **rules: Any) -> Report:
    reporter = reporter_of(find(name, Reported))
    return reporter.current_report(metrics_for(slow_metrics and reporter.takes_metrics), **rules)


def export(name: str, out: Path, by: list[str] | None, slow_metrics: bool) -> None:
    say(export_named(name, out, by or [], metrics_for(slow_metrics), say))
