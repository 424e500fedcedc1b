"""The datasets and splits that generators can work on, and their targets in the form that they take."""

from collections import defaultdict

from django.db.models import Exists, OuterRef, QuerySet

from evalsite.corpus.lookup import splits_among, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset, Object, Target
from generators.examples import Example, Thing

BOX = ("x", "y", "width", "height")


def usable_datasets() -> QuerySet[Dataset]:
    return Dataset.objects.filter(Exists(Target.objects.filter(dataset=OuterRef("pk")))).order_by("name")


def known_splits() -> list[str]:
    return splits_among(Target.objects.all())


def count_pictured(dataset: Dataset, split: str) -> int:
    return dataset.targets.filter(split=split).exclude(object__picture__file="").count()


def examples_of(dataset: Dataset, split: str) -> list[Example]:
    targets = dataset.targets.filter(split=split).order_by("pk")
    scenes: dict[int, dict[int, Thing]] = defaultdict(dict)
    crowds = set()
    objects = Object.objects.filter(picture__in=targets.values("object__picture")).order_by("pk")
    for key, picture, crowd, category, *box in objects.values_list(
        "pk", "picture", "crowd", "category", *BOX
    ):
        scenes[picture][key] = Thing(category, tuple(box))
        if crowd:
            crowds.add(key)
    references = texts_by_target(dataset, HUMAN, split)
    about_picture = [f"object__picture{field}" for field in ("", "__file", "__width", "__height")]
    return [
        Example(
            id=ref_id,
            picture=file,
            width=width,
            height=height,
            target=scenes[picture][meant],
            others=[
                thing for other, thing in scenes[picture].items() if other != meant and other not in crowds
            ],
            references=references.get(key, []),
        )
        for key, ref_id, meant, picture, file, width, height in targets.values_list(
            "pk", "source_id", "object", *about_picture
        )
    ]
