"""What a recipe needs to know of a dataset: its splits, its pictures, and which published one it is."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from evalsite.corpus.lookup import require_targets, splits_among
from evalsite.corpus.models import Dataset, Reference, Target
from evalsite.corpus.names import check_name
from evalsite.experiments.outputs.names import file_word

UNC_SPLITS = ["train", "val", "testA", "testB"]
USUAL_NAMES = {"refcoco": "RefCOCO", "refcoco+": "RefCOCO+"}
FEWEST_REFERENCES = 200
"""With fewer, the share that say left or right does not tell the two datasets apart."""


class Facts(NamedTuple):
    name: str
    all_splits: list[str]
    published_as: str | None
    pictures: dict[str, int] | None
    """How many pictures a study can draw on in each split. None if the dataset is not imported yet."""
    pictured: bool
    """Whether the pictures' files are there, or for a dataset that is not imported, are expected to be."""

    @property
    def word(self) -> str:
        return file_word(self.name)

    @property
    def splits(self) -> list[str]:
        """The splits to report: those for testing, or failing that the nearest thing."""
        held_out = [split for split in self.all_splits if split != "train"]
        return [split for split in held_out if split.startswith("test")] or held_out or self.all_splits

    def at_most(self, targets: int) -> int:
        """Lower a study's targets to what each split can give, at one for each picture."""
        counts = self.pictures or {}
        return min([targets, *(counts[split] for split in self.splits if counts.get(split))])

    @property
    def locate(self) -> dict[str, int]:
        return self._study(targets=60, batch=20)

    @property
    def rate_set(self) -> dict[str, int]:
        return self._study(targets=25, batch=10)

    @property
    def game_targets(self) -> int:
        return self.at_most(500)

    def _study(self, targets: int, batch: int) -> dict[str, int]:
        return {"targets": (drawn := self.at_most(targets)), "batch": min(batch, drawn)}


def facts_of(name: str, *, pictures_expected: bool) -> Facts:
    """Describe a dataset. One that is not imported yet is taken to have RefCOCO's splits."""
    check_name("dataset", name)
    if not (dataset := Dataset.objects.filter(name=name).first()):
        return Facts(name, UNC_SPLITS, USUAL_NAMES.get(name), None, pictures_expected)
    require_targets(dataset)
    targets = dataset.targets.all()
    listed, filed = _pictures(targets), _pictures(targets.exclude(object__picture__file=""))
    facts = Facts(name, splits_among(targets), _published_as(dataset), listed | filed, pictured=False)
    return facts._replace(pictured=all(split in filed for split in facts.splits))


def assumptions(names: Sequence[str]) -> list[str]:
    """Say, in a line for each dataset that is not imported yet, what its file takes for granted."""
    stored, said = list(Dataset.objects.order_by("name").values_list("name", flat=True)), []
    others = {name.casefold(): name for name in stored if name not in names}
    splits = ", ".join(UNC_SPLITS)
    for name in dict.fromkeys(names):
        if name not in stored:
            close = get_close_matches(name.casefold(), others, n=1)
            said.append(
                f"{name!r} is not imported yet, so the file assumes RefCOCO's splits: {splits}."
                + "".join(f" Did you mean {others[each]!r}?" for each in close)
            )
    return said


def _pictures(targets: QuerySet[Target]) -> dict[str, int]:
    return dict(targets.values_list("split").annotate(count=Count("object__picture", distinct=True)))


def unnamed_twins(named: Sequence[Facts]) -> list[str]:
    """Name the home's RefCOCO or RefCOCO+ where only the other was asked for, since the paper has both."""
    missing = set(USUAL_NAMES.values()) - {each.published_as for each in named}
    others = Dataset.objects.order_by("name") if len(missing) == 1 else []
    return [each.name for each in others if _published_as(each) in missing]


def _published_as(dataset: Dataset) -> str | None:
    """Recognise RefCOCO or RefCOCO+, or a part of one, by its content, whatever it was named.

    Both have COCO's pictures in UNC's splits. About half of RefCOCO's references say left or right, and
    RefCOCO+ banned those words.
    """
    if dataset.scheme != "unc" or dataset.pictures.exclude(file_name__startswith="COCO_").exists():
        return None
    references = Reference.objects.filter(target__dataset=dataset)
    sided = Q(text__contains="left") | Q(text__contains="right")
    counts = references.aggregate(all=Count("pk"), sided=Count("pk", filter=sided))
    if counts["all"] < FEWEST_REFERENCES or not dataset.targets.filter(split__in=UNC_SPLITS[2:]).exists():
        return None
    share = counts["sided"] / counts["all"]
    return "RefCOCO" if share > 0.3 else "RefCOCO+" if share < 0.05 else None
