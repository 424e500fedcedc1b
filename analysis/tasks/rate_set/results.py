"""Results of a `rate-set` study: quality and diversity (Panagiaris, Hart and Gkatzia, section 8.3)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from analysis.boxes import Scenes
from analysis.figures import Chart, tradeoff
from analysis.scores.metric import averaged
from analysis.scores.registry import metric_named
from analysis.scores.uncertainty import estimate
from analysis.stats.agreement import krippendorff_alpha
from analysis.studies.common_tables import CROWD_NOTE, bounds, each_system
from analysis.studies.measures import Measure, Row, Rows, Splits, distinct, middle
from analysis.studies.questions import question_of
from analysis.studies.ranking import Estimate
from analysis.studies.record import Record
from analysis.studies.stored import matrix, whole
from analysis.studies.task import TaskResults
from analysis.tables import Table, number, percent, span
from analysis.tasks import Design


def quality_of(size: int) -> Measure:
    """Make the measure of how many of a set's members reached the quorum."""
    return Measure("quality", "quality", (0, size), votes="votes", unit="expressions")


class Results(TaskResults):
    step, seconds = "rate-set", "seconds_to_rate"
    stored = {"unambiguous": pa.list_(pa.bool_()), "diversity": pa.int64(), "order": pa.list_(pa.int64())}
    meanings = {
        r"text_(\d)": ("text", "Member {} of the set. Workers saw the members shuffled."),
        r"unambiguous_(\d)": ("integer", "1 if the worker found text_{} unambiguous, else 0."),
        "shown_order": ("text", "The numbers of the set's members as this worker saw them, from the top."),
    }
    vote = Measure("unambiguous", "unambiguous", (0, 1))
    legend = "Yes means that the worker found the expression unambiguous."

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.size = design["set_size"]
        self.measures = [quality_of(self.size)]
        self.texts = [f"text_{n}" for n in range(1, self.size + 1)]
        self.needs = self.members = [f"unambiguous_{n}" for n in range(1, self.size + 1)]
        asked = {"text": design["diversity_question"], "scale": design["diversity_scale"]}
        diversity = question_of({"name": "diversity", "better": "high", **asked}, self.level)
        diversity.follows = False
        self.questions.insert(0, diversity)

    def read(self, given: Any, scenes: Scenes, stimuli: NDArray[np.intp]) -> dict[str, Any]:
        verdicts = map(whole, matrix(given["unambiguous"], self.size).T)
        orders = (matrix(given["order"], self.size).astype(int) + 1).tolist()
        return dict(zip(self.members, verdicts, strict=True)) | {
            "rating_diversity": whole(given["diversity"]),
            "shown_order": pd.array([" ".join(map(str, order)) for order in orders], dtype="string"),
        }

    def signed(self) -> dict[str, Any]:
        return {"set": self.size}

    def judged(self, record: Record) -> pd.DataFrame:
        rows = record.counted
        votes = rows[self.members].astype(float)
        passed = votes.groupby([rows["stimulus"], rows["system"]]).transform("sum") >= self.design["quorum"]
        return rows.assign(
            votes=votes.sum(axis=1), unambiguous=votes.mean(axis=1), quality=passed.sum(axis=1)
        )

    def system(self, rows: Rows, main: Estimate, ratings: Mapping[str, Row]) -> Row:
        return {
            "n": main.n,
            "quality": main.value,
            "quality_interval": main.interval,
            "quality_share": main.value / self.size,
            "quality_share_interval": [end / self.size for end in main.interval],
            "diversity": ratings["diversity"]["mean"],
            "diversity_interval": ratings["diversity"]["interval"],
            "judgments": ratings["diversity"]["n"],
            "workers": distinct(rows["worker"]),
            "seconds_to_rate": middle(rows["seconds_to_rate"]),
        }

    def alpha(self, rows: Rows) -> float:
        """Measure agreement on each member of a set apart."""
        units = [rows["stimulus"] * self.size + place for place in range(self.size)]
        return krippendorff_alpha(np.ravel(units), np.ravel([rows[name] for name in self.members]))

    def parts(self, splits: Splits, record: Record, common: list[Table]) -> Sequence[Table | Chart | None]:
        main, human = _results_table(splits, self.design), _human_chart(splits, record)
        return [main, *common, human, _automatic_chart(record)]

    def card(self, rows: list[dict[Any, Any]]) -> dict[str, Any]:
        members = []
        for text, member in zip(self.texts, self.members, strict=True):
            votes = ["Yes" if row[member] else "No" for row in rows]
            members.append((rows[0][text], votes.count("Yes") >= self.design["quorum"], votes))
        return {
            "verdict": f"Quality: {rows[0]['quality']} of {self.size} pass",
            "members": members,
            "lines": [],
        }


def _points(splits: Splits) -> pd.DataFrame:
    return pd.DataFrame(
        {"split": split, "system": system, "n": found["n"]}
        | {"quality": found["quality"], **bounds("quality", found["quality_interval"])}
        | {"quality_share": found["quality_share"]}
        | {"diversity": found["diversity"], **bounds("diversity", found["diversity_interval"])}
        for split, system, found in each_system(splits)
    )


def _notes(design: Design) -> list[str]:
    return [
        f"n counts sets. Quality is how many of a set's {design['set_size']} expressions at least "
        f"{design['quorum']} of {design['judgments']} workers found unambiguous.",
        f"Diversity is the mean rating, from 1 to 5. The 95% intervals {CROWD_NOTE}.",
    ]


def _results_table(splits: Splits, design: Design) -> Table:
    shown = pd.DataFrame(
        {"Split": split, "System": system, "n": str(found["n"])}
        | {"Quality": number(found["quality"]), "Quality interval": span(*found["quality_interval"])}
        | {"As a share": percent(found["quality_share"])}
        | {"Diversity": number(found["diversity"]), "Diversity interval": span(*found["diversity_interval"])}
        for split, system, found in each_system(splits)
    )
    title = f"Human evaluation of sets on {design['dataset']}"
    return Table("results", title, _points(splits), shown, 2, _notes(design))


def _human_chart(splits: Splits, record: Record) -> Chart:
    return tradeoff(
        _points(splits).merge(record.stimuli[["system", "decoder"]].drop_duplicates(), on="system"),
        name="quality_diversity",
        title="Quality against diversity, as workers judged them",
        quality_label=f"Unambiguous expressions, of {record.design['set_size']}",
        diversity_label="Diversity rating, 1 to 5",
        notes=_notes(record.design),
    )


def _automatic_chart(record: Record) -> Chart | None:
    scored = record.stimuli.dropna(subset="cider")
    if scored.empty:
        return None
    points = pd.DataFrame(
        {"split": split, "system": system, "decoder": decoder, "n": len(sets)}
        | _mean_score("quality", sets, "cider")
        | _mean_score("diversity", sets, "self_cider")
        for (split, system, decoder), sets in scored.groupby(["split", "system", "decoder"], sort=False)
    )
    return tradeoff(
        points,
        name="quality_diversity_automatic",
        title="Quality against diversity, by automatic scores",
        quality_label="Mean CIDEr-D",
        diversity_label="Self-CIDEr",
        notes=[
            "All of the study's sets, with 95% intervals that allow for the draw of pictures.",
            "Frequencies come from the whole split.",
        ],
    )


def _mean_score(name: str, sets: pd.DataFrame, score: str) -> dict[str, float]:
    """Average a score, with the interval of `refstudy score`: no worker is involved, and CIDEr is skewed."""
    found = estimate(averaged(sets[score].to_numpy(dtype=float)), sets["image_id"])
    return {name: found.value, **bounds(name, found.interval_within(*metric_named(score).range))}
