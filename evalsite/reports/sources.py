"""Where the analysis of attributes gets people's expressions: from a dataset, or from a game."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from analysis.attributes.record import Said, Target
from evalsite.corpus.lookup import require, require_split, require_targets, split_order, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset, Object
from evalsite.errors import InputError
from evalsite.game.counted_expressions import verified_in
from evalsite.game.models import Game
from evalsite.game.to_dataset import records_of


class Source:
    """A dataset's references."""

    model: type[Dataset | Game] = Dataset

    def __init__(self, row: Any) -> None:
        self.row, self.name = row, row.name

    @property
    def dataset(self) -> Any:
        return self.row

    def splits(self) -> list[str]:
        return sorted(self.row.targets.values_list("split", flat=True).distinct(), key=split_order)

    def said(self, system: str, split: str | None) -> Said:
        ref_ids = dict(self.dataset.targets.values_list("pk", "source_id"))
        return {ref_ids[key]: texts for key, texts in texts_by_target(self.dataset, system, split).items()}

    def described(self, split: str | None) -> tuple[list[Target], Said]:
        """Give the targets, and what people said of them."""
        require_targets(self.dataset)
        rows = self.dataset.targets.order_by("pk")
        if split is not None:
            require_split(self.dataset, split)
            rows = rows.filter(split=split)
        wanted = list(rows.values_list("source_id", "object__source_id"))
        return _targets(self.dataset, wanted), self.said(HUMAN, split)

    def state(self) -> list[object]:
        """Give whatever can change `described`, beside the dataset."""
        return []


class GameSource(Source):
    """A game's verified expressions."""

    model = Game

    @property
    def dataset(self) -> Any:
        return self.row.dataset

    def described(self, split: str | None) -> tuple[list[Target], Said]:
        if not (targets := records_of(self.row).targets):
            raise InputError(f"The game {self.name!r} has no verified expressions yet.")
        if split is not None:
            where = f" with verified expressions in {self.name}"
            require("split", split, {each.split for each in targets}, where)
        wanted = [(each.id, each.object_id) for each in targets if split in (None, each.split)]
        said = {each.id: [said.text for said in each.references] for each in targets}
        return _targets(self.dataset, wanted), said

    def state(self) -> list[object]:
        return [list(verified_in(self.row).filter(withheld=False).order_by("pk").values_list("pk"))]


SOURCES = {"game": GameSource, "dataset": Source}


def find_source(name: str) -> Source:
    """Find a dataset, or else a game, by name."""
    known = {row.name: kind(row) for kind in SOURCES.values() for row in kind.model.objects.all()}
    require("dataset or game", name, known)
    return known[name]


def _targets(dataset: Dataset, wanted: Sequence[tuple[str, str]]) -> list[Target]:
    """Make targets from pairs of ref_id and object id. Masks, most of a dataset, are left unread."""
    pictures = {row[0]: row[1:] for row in dataset.pictures.values_list("pk", "source_id", "width", "height")}
    columns = ("source_id", "picture_id", "category", "crowd", "x", "y", "width", "height")
    objects, scenes = {}, defaultdict(list)
    for key, picture, category, crowd, *box in Object.objects.filter(picture__dataset=dataset).values_list(
        *columns
    ):
        objects[key] = picture, category, box
        if not crowd:
            scenes[picture].append((key, category))
    targets = []
    for ref_id, key in wanted:
        picture, category, (x, y, wide, tall) = objects[key]
        image_id, width, height = pictures[picture]
        others = [its for other, its in scenes[picture] if other != key]
        targets.append(
            Target(ref_id, image_id, (x, y, wide, tall), (width, height), category or None, others)
        )
    return targets
