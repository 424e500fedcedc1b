"""The job that reads an upload without storing it. The same data describe a preview of every kind."""

import base64
import io
import json
import shutil
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from analysis.messages import Option, Remedy, UserError, message_of, on_page
from evalsite.corpus.datasets import preview_import
from evalsite.corpus.images.decode import opened
from evalsite.corpus.models import Target
from evalsite.corpus.outputs_preview import preview_outputs
from evalsite.corpus.records import DatasetRecords, PictureRecord
from evalsite.corpus.score_imports import amount_of, checked_results
from evalsite.jobs import transfers
from evalsite.jobs.models import Job
from evalsite.jobs.uploaded_files import UploadedFiles
from evalsite.plurals import counted
from generators.observer import Observer
from generators.rgb import on_white

ROWS = 5
SCENES = 4
SIDE = 640

Data = dict[str, Any]


class Preview(NamedTuple):
    summary: Sequence[str]
    warnings: Sequence[str]
    tables: Sequence[Data]
    scenes: Sequence[Data] = ()
    """Pictures with boxes. Each has its pixels in `src`, or the key of a stored `picture`."""


def preview_upload(job: Job, observer: Observer) -> Callable[[], str]:
    """Read an upload, and keep either its preview or its reader's question beside its files.

    Neither goes into the job's outcome, which analysts can read and backups hold.
    """
    files = UploadedFiles(job, observer)
    try:
        with files.errors_shortened():
            result = _worded(PREVIEWS[job.arguments["kind"]](files), files)
    except UserError as error:
        parts = [part if isinstance(part, Option) else _for_page(part) for part in message_of(error).parts]
        result = {"question": parts, "field": error.field}
    shutil.rmtree(files.unpacked, ignore_errors=True)

    def finish() -> str:
        transfers.preview_of(job).write_text(json.dumps(result))
        return "It was read, to be checked before anything is stored."

    return finish


def _for_page(part: str | Remedy) -> str:
    return part if isinstance(part, str) else part.page


def _worded(preview: Preview, files: UploadedFiles) -> Data:
    return preview._asdict() | {
        name: [on_page(files.shortened(each)) for each in getattr(preview, name) if each]
        for name in ("summary", "warnings")
    }


def _table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> Data:
    return {"title": title, "head": head, "rows": list(rows)}


def _dataset(files: UploadedFiles) -> Preview:
    found = preview_import(files.dataset_source(), files.report)
    records = found.records
    amount = f"{counted(len(records.pictures), 'picture')}, {counted(len(records.objects), 'object')}."
    splits = [[split, *(f"{count:,}" for count in counts)] for split, *counts in found.splits]
    title = f"Splits of the scheme {records.scheme}" if records.scheme else "Splits"
    tables = [_table(title, ["Split", "Pictures", "Targets", "References"], splits)] if splits else []
    shown = [each for each in records.pictures if each.id in found.pictures]
    scenes = [_scene(records, each, found.pictures[each.id]) for each in shown]
    return Preview([amount, found.columns], found.notes, [*tables, _first_objects(records)], scenes)


def _first_objects(records: DatasetRecords) -> Data:
    """List the first targets, or the first objects of a dataset that has no expressions."""
    names = {each.id: each.file_name for each in records.pictures}
    objects = {each.id: each for each in records.objects}

    def cells(key: str) -> list[str]:
        each = objects[key]
        return [names[each.picture_id], ", ".join(f"{round(n, 2):g}" for n in each.box), each.category]

    head = ["Picture", "Left, top, width, height", "Category"]
    if not records.targets:
        return _table("The first objects", head, (cells(each.id) for each in records.objects[:ROWS]))
    rows = (
        [each.id, each.split, "\n".join(one.text for one in each.references), *cells(each.object_id)]
        + [values.get(each.id, "") for values in records.columns.values()]
        for each in records.targets[:ROWS]
    )
    return _table("The first targets", ["Target", "Split", "References", *head, *records.columns], rows)


def _scene(records: DatasetRecords, picture: PictureRecord, content: bytes) -> Data:
    """Show a picture with its first target marked, and what people said of that."""
    objects = {each.id: each for each in records.objects if each.picture_id == picture.id}
    target = next((each for each in records.targets if each.object_id in objects), None)
    marked = {target.object_id} if target else objects.keys()
    boxes = [("target" if key in marked else "other", each.box) for key, each in objects.items()]
    texts = [each.text for each in target.references] if target else []
    title = f"Target {target.id}" if target else picture.file_name
    frame = {"src": _thumbnail(content), "width": picture.width, "height": picture.height}
    return frame | {"boxes": sorted(boxes), "title": title, "texts": texts[:ROWS]}


def _thumbnail(content: bytes) -> str:
    """Give a small copy as a data URL. It has no metadata, by which a browser would turn it."""
    with opened(content) as image:
        image.draft(None, (SIDE, SIDE))
        pixels = on_white(image)
        pixels.thumbnail((SIDE, SIDE))
        pixels.save(encoded := io.BytesIO(), "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def _outputs(files: UploadedFiles) -> Preview:
    (dataset, read), asked = files.outputs(), files.asked
    found = preview_outputs(dataset, asked["system"], read, asked["replace"], decoder=asked["decoder"])
    head = ["System", "Target", "Split", "Its text", "What people said"]
    rows = ([*row[:3], "\n".join(row.texts[:ROWS]), "\n".join(row.references[:ROWS])] for row in found.rows)
    texts = {row.ref_id: row.texts for row in reversed(found.rows)}
    targets = dataset.targets.filter(source_id__in=texts).exclude(object__picture__file="").order_by("pk")
    scenes = [_stored_scene(each, texts[each.source_id]) for each in targets[:SCENES]]
    return Preview([*found.columns, *found.notes], [], [_table("The first outputs", head, rows)], scenes)


def _stored_scene(target: Target, texts: Sequence[str]) -> Data:
    picture = target.object.picture
    frame = {"picture": picture.pk, "width": picture.width, "height": picture.height}
    said = {"title": f"Target {target.source_id}", "texts": texts[:ROWS]}
    return frame | said | {"boxes": [("target", target.object.box)]}


def _scores(files: UploadedFiles) -> Preview:
    checked_results(found := files.scores(), files.asked["replace"])
    rows = ([each.ref_id, each.text, f"{value:g}"] for each, value in found.values[:ROWS])
    table = _table("The first scores", ["Target", "Its text", found.name], rows)
    return Preview([*found.notes, f"It stores {amount_of(found)}"], [], [table])


def _judgments(files: UploadedFiles) -> Preview:
    from evalsite.judgments.preview import preview_judgments

    found = preview_judgments(*files.judgments(), name=files.asked["name"], replace=files.asked["replace"])
    table = _table("The first judgments", found.header, found.rows)
    return Preview([found.counts, found.columns, *found.notes], found.warnings, [table])


def _replica(files: UploadedFiles) -> Preview:
    replica = files.replica()
    consent = _table("What workers agree to", ["Consent text"], [[each] for each in replica.consent_lines])
    summary = [*replica.notes, f"It needs {replica.judgments:,} judgments, and opens once it is imported."]
    return Preview(summary, replica.advice, [consent])


PREVIEWS: dict[str, Callable[[UploadedFiles], Preview]] = {
    Job.Kind.IMPORT_DATASET: _dataset,
    Job.Kind.IMPORT_OUTPUTS: _outputs,
    Job.Kind.IMPORT_SCORES: _scores,
    Job.Kind.IMPORT_JUDGMENTS: _judgments,
    Job.Kind.REPLICATE: _replica,
}
