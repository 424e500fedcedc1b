"""Making an experiment's tables and figures from what is stored, and signing them."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from analysis import __version__
from analysis.experiments.report import ExperimentReport
from analysis.studies.report import Part
from analysis.tables import jsonable, signature
from analysis.writeup.document import Prose, Section, WriteUp
from evalsite.errors import InputError
from evalsite.experiments.methods import methods
from evalsite.experiments.outputs.base import Made, Output
from evalsite.experiments.outputs.stored_scores import sharing_scores
from evalsite.experiments.spec import Spec
from generators.observer import Observer

FORMAT = 1
"""Of experiment.json. It rises only with a change that an older reader would misread."""
LEAD = "Each entry is named as its files are, in the folders tables and figures."


def make_report(spec: Spec, observer: Observer, only: Collection[str] = ()) -> ExperimentReport:
    """Make every output of the file, or `only` those named, whose models and systems must all be stored."""
    outputs = [each for each in spec.outputs if not only or each.name in only]
    with sharing_scores():
        made = {each.name: _signed(each.make(spec, observer), spec) for each in outputs}
    tables = _by_name(table for each in made.values() for table in each.tables)
    charts = _by_name(chart for each in made.values() for chart in each.charts)
    parts = [each.signature for each in tables.values()] + [each.signature for each in charts.values()]
    signed_as = f"{_stamp(spec)}|file:{_digest(spec.model_dump(mode='json'))}|results:{_digest(parts)}"
    warnings = [spec.warning] * bool(spec.warning)
    summary = {
        **{"format": FORMAT, "version": __version__, "name": spec.name, "title": spec.title},
        **{"signature": signed_as, "warnings": warnings},
        "outputs": {each.name: _entry(each, made[each.name]) for each in outputs},
        "not_made": [each.name for each in spec.outputs if each.name not in made],
    }
    kinds = (("Tables", spec.tables), ("Figures", spec.figures))
    sections = [section for title, own in kinds if (section := _section(title, own, made)).entries]
    write_up = WriteUp(warnings, methods(spec, outputs), LEAD, sections, signed_as, "Results (draft)")
    return ExperimentReport(jsonable(summary), tables, charts=charts, write_up=write_up)


def _signed(made: Made, spec: Spec) -> Made:
    """Give each part the experiment's name and warning. One that signs no data gets the numbers' digest."""
    numbers = f"data:{_digest([made.summary, [table.data.to_csv() for table in made.tables]])}"

    def marked(part: Part) -> Part:
        own = [e for e in part.signature.split("|") if e and not e.startswith(("refstudy:", "version:"))]
        own += [numbers] * (not any(each.startswith("data:") for each in own))
        warnings = list(dict.fromkeys(filter(None, [spec.warning, *part.warnings])))
        return replace(part, signature="|".join([_stamp(spec), *own]), warnings=warnings)

    return made._replace(tables=tuple(map(marked, made.tables)), charts=tuple(map(marked, made.charts)))


def _stamp(spec: Spec) -> str:
    return signature({"refstudy": __version__, "experiment": spec.name})


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(jsonable(content)).encode()).hexdigest()[:12]


def _by_name(parts: Iterable[Part]) -> dict[str, Part]:
    found: dict[str, Part] = {}
    for part in parts:
        if found.setdefault(part.name, part) is not part:
            raise InputError(
                f"Two tables or figures would be written as {part.name}. Rename one in the file."
            )
    return found


def _entry(output: Output, made: Made) -> dict[str, Any]:
    return {
        "kind": output.kind,
        "tables": [each.name for each in made.tables],
        "figures": [each.name for each in made.charts],
        "sentences": made.sentences,
        "results": made.summary,
    }


def _section(title: str, outputs: Iterable[Output], made: Mapping[str, Made]) -> Section:
    """Give each output's sentences. Those that all outputs share stand once at the top."""
    said = [(each, made[each.name].sentences) for each in outputs if each.name in made]
    said = [(each, own) for each, own in said if own]
    shared = [s for s in said[0][1] if all(s in own for _, own in said)] if len(said) > 1 else []
    entries: list[tuple[str, str, Prose]] = [("All", f"{title.lower()}:", [*shared])] * bool(shared)
    entries += [
        (f"{each.name}:", f"{(each.title or each.kind).rstrip('.')}.", [s for s in own if s not in shared])
        for each, own in said
    ]
    return Section(title, entries)
