"""The rating statistics on real crowds' ratings. Needs REFSTUDY_TEST_DATA.

The ratings were made by the participants of Castro Ferreira et al. (2018), Novikova, Dusek and Rieser
(2018), and van Miltenburg et al.'s reproduction study. The peer is the usual interval, which takes every
rating as independent.
"""

from pathlib import Path

import pandas as pd
from scipy import stats as scipy_stats

from analysis.studies.comparisons import compare_judgments
from analysis.studies.measures import Measure, alpha, coded, describe
from benchmarks.real_data import real_data


def real_ratings(data: Path) -> dict[str, tuple[pd.DataFrame, list[Measure]]]:
    """Each study as a report's rows. A worker's first rating of a text stands, as it does here."""
    folder = data / "judgments" / "likert"
    rankme = {"_worker_id": "worker", "mr_id": "ref_id", "team": "system"}
    neuralreg = {"participant": "worker", "text_id": "ref_id"}
    wide = pd.read_csv(folder / "reprohum_definitions_qualtrics_export.csv", skiprows=[1, 2])
    definitions = wide.melt("participant_id", list(wide.filter(regex="^[0-9a-f]{32}$")), "ref_id", "fluency")
    studies = {
        "NeuralREG": (
            pd.read_csv(folder / "neuralreg_acl2018_ratings.csv").rename(columns=neuralreg),
            7,
            ["fluency", "grammar", "clarity"],
        ),
        "RankME 1": (
            pd.read_csv(folder / "rankme_setup1_likert.csv").rename(columns=rankme),
            6,
            ["informativeness", "naturalness", "quality"],
        ),
        "RankME 2": (
            pd.read_csv(folder / "rankme_setup2_likert_naturalness.csv").rename(columns=rankme),
            6,
            ["naturalness"],
        ),
        "ReproHum": (
            definitions.dropna().rename(columns={"participant_id": "worker"}).assign(system="all"),
            4,
            ["fluency"],
        ),
    }
    return {
        name: (_as_judgments(rows), [Measure(each, each, (1, top)) for each in columns])
        for name, (rows, top, columns) in studies.items()
    }


def _as_judgments(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.drop_duplicates(["ref_id", "system", "worker"])
    return rows.assign(image_id=rows["ref_id"], stimulus=rows.groupby(["ref_id", "system"]).ngroup())


def main() -> None:
    lines = []
    for name, (rows, measures) in real_ratings(real_data()).items():
        for measure in measures:
            ratios = []
            for _, within in rows.groupby("system"):
                low, high = describe(coded(within, [measure.column]), measure)["interval"]
                usual = scipy_stats.ttest_1samp(within[measure.column], 0).confidence_interval()
                ratios.append((high - low) / (usual.high - usual.low))
            pairs = compare_judgments(rows, [measure], list(rows["system"].unique()))
            lines.append(
                {
                    "study": name,
                    "question": measure.name,
                    "ratings": len(rows),
                    "workers": rows["worker"].nunique(),
                }
                | {
                    "alpha": alpha(coded(rows, [measure.column]), measure),
                    "width ratio": pd.Series(ratios).median(),
                }
                | {"pairs": len(pairs), "told apart": sum(pair["p_holm"] < 0.05 for pair in pairs)}
                | {"by the classical test": sum(pair["p_classical_holm"] < 0.05 for pair in pairs)}
            )
    print(pd.DataFrame(lines).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
