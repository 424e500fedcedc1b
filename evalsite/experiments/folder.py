"""Reading an experiment's kept results, and writing them into the user's folder."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from analysis.messages import Remedy, UserError
from evalsite.corpus.export_folder import publish, writing_to
from evalsite.crowd.design_file import file_text
from evalsite.crowd.subjects import kind_of
from evalsite.errors import InputError
from evalsite.experiments.kept import Kept
from evalsite.experiments.models import Experiment
from evalsite.experiments.plan import plan_of
from evalsite.experiments.steps.drafts import Drafting

if TYPE_CHECKING:
    from analysis.experiments.report import ExperimentReport

FILE, LIST = "experiment.toml", ".refstudy-experiment.json"


class Written(BaseModel):
    """Lists what a run wrote into a folder, so that a later one replaces or removes nothing else."""

    experiment: str
    files: dict[str, list[str]] = {}
    """The digests that each file may have: two while it is being replaced."""


def kept_results(experiment: Experiment) -> Kept | None:
    """Give the report and its files, or None unless they are of the present file and data."""
    with suppress(UserError):
        if (results := plan_of(experiment).results) and results.stored:
            return results.kept
    return None


def stored_results(experiment: Experiment) -> "ExperimentReport | None":
    kept = kept_results(experiment)
    return kept.report() if kept else None


def folder_contents(experiment: Experiment) -> dict[str, bytes]:
    """Give each file of the experiment's folder by its path: the results, its own file and its drafts'."""
    plan, contents = plan_of(experiment), {FILE: experiment.text.encode()}
    if plan.results:
        if not plan.results.stored or (files := plan.results.kept.files()) is None:
            remedy = Remedy("Run the experiment to make them.", "Resume the experiment.")
            raise InputError(f"The tables and figures of {experiment} are missing or out of date. ", remedy)
        contents = files | contents
    for step in plan.every:
        if isinstance(step, Drafting) and (draft := step.subject) and draft.state == draft.State.DRAFT:
            contents[f"studies/{step.key}.toml"] = file_text(kind_of(draft).design(draft.design)).encode()
    return contents


def check_folder(name: str, out: Path) -> None:
    """Refuse a folder that could not take this experiment's files, before hours are spent on them."""
    with writing_to(out):
        nearest = next(path for path in (out.absolute(), *out.absolute().parents) if os.path.lexists(path))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"Cannot write {out}, since {nearest} is not a folder that you can write to.")
        _written(name, out)


def write_folder(experiment: Experiment, out: Path) -> list[Path]:
    """Bring the folder up to date, and list its files. Those that a run did not write are never touched."""
    contents = folder_contents(experiment)
    with FileLock(settings.HOME / ".experiments-lock"), writing_to(out):
        earlier = _written(experiment.name, out).files
        with suppress(OSError):
            if (out / FILE).read_bytes().removeprefix(b"\xef\xbb\xbf") == contents[FILE]:
                contents[FILE] = (out / FILE).read_bytes()  # It may be the very file that was run.
        now = {name: [_digest(content)] for name, content in contents.items()}
        both = {name: sorted({*earlier.get(name, []), *now.get(name, [])}) for name in earlier | now}
        found = {name: _digest_at(out / name) for name in both}
        for name in now:
            if found[name] not in (None, *both[name]):
                why = (
                    "has been edited since it was written" if name in earlier else "is not this experiment's"
                )
                raise InputError(f"{out / name} {why}. Move it away, or choose another folder.")
        if earlier != now or any([found[name]] != now[name] for name in now):
            _put({LIST: Written(experiment=experiment.name, files=both).model_dump_json().encode()}, out)
            _put({name: content for name, content in contents.items() if [found[name]] != now[name]}, out)
            for name in earlier.keys() - now.keys():
                if found[name] in earlier[name] and out.resolve() in (out / name).resolve().parents:
                    (out / name).unlink()
            _put({LIST: Written(experiment=experiment.name, files=now).model_dump_json().encode()}, out)
    return [out / name for name in sorted(contents)]


def _written(name: str, out: Path) -> Written:
    try:
        written = Written.model_validate_json((out / LIST).read_bytes())
    except (FileNotFoundError, ValidationError):
        return Written(experiment=name)
    if written.experiment != name:
        raise InputError(f"{out} holds the experiment {written.experiment!r}. Choose another folder.")
    return written


def _put(contents: Mapping[str, bytes], out: Path) -> None:
    publish({name: partial(bytes, each) for name, each in contents.items()}, out, "experiment", replace=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _digest_at(path: Path) -> str | None:
    """Give a file's digest, None if nothing has its name, and nothing that matches if a folder has."""
    if not os.path.lexists(path):
        return None
    return _digest(path.read_bytes()) if path.is_file() else ""
