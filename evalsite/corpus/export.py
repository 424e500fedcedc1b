"""Reading a stored dataset back as records, for exports."""

from collections import defaultdict

from django.db.models import QuerySet

from evalsite.corpus.columns import stored_columns
from evalsite.corpus.models import Dataset, Object, Picture, Reference
from evalsite.corpus.records import DatasetRecords, ObjectRecord, PictureRecord, ReferenceRecord, TargetRecord


def stored_records(dataset: Dataset) -> DatasetRecords:
    references = defaultdict(list)
    rows = Reference.objects.filter(target__dataset=dataset).order_by("id")
    for target, *reference in rows.values_list("target_id", "source_id", "text", "raw").iterator():
        references[target].append(ReferenceRecord(*reference))
    targets = dataset.targets.order_by("id").values_list("id", "source_id", "object__source_id", "split")
    # An erasure can take a target's only reference, and no reader takes a target without any.
    described = [row for row in targets if row[0] in references]
    return DatasetRecords(
        *scenes_of(dataset.pictures.all()),
        [TargetRecord(ref_id, ann_id, split, references[key]) for key, ref_id, ann_id, split in described],
        dataset.scheme,
        stored_columns(dataset),
    )


def scenes_of(pictures: QuerySet[Picture]) -> tuple[list[PictureRecord], list[ObjectRecord]]:
    """The pictures, and every object in them."""
    shown = pictures.order_by("id").values_list("source_id", "file_name", "width", "height")
    objects = (
        Object.objects.filter(picture__in=pictures)
        .order_by("id")
        .values_list(
            "source_id", "picture__source_id", "category", "x", "y", "width", "height", "crowd", "mask"
        )
    )
    return [PictureRecord(*row) for row in shown], [
        ObjectRecord(key, picture, category, (x, y, width, height), crowd, mask)
        for key, picture, category, x, y, width, height, crowd, mask in objects.iterator()
    ]
