from itertools import combinations

import pandas as pd

from analysis.tables import Table

SIGNATURE = "study:a_b|quorum:2|version:1"
WARNING = "SIMULATED: 100% of these answers are made up."
NOTE = "Intervals are 95% & two-sided."
AWKWARD = [
    "a_b & c%",
    "[x]",
    "*star*",
    "(round)",
    "<b>",
    "a|b",
    r"\input{x}",
    "a--b---c",
    "$1 ~2 ^3 #4",
    "\"two\" 'one' `back`",
    "x,,y <<z>> !` ?`",
    "[a](b) &amp;",
    "run -1",
    "=1+1",
    "http://127.0.0.1/x",
    "<r>x</r>",
]


def table_of(systems, name="results"):
    data = pd.DataFrame({"split": "testA", "system": systems, "n": 60, "mean": -1 / 3, "p": 1e-9})
    shown = pd.DataFrame({"Split": "testA", "System": systems, "Mean": "-0.33", "CI": "[-0.50, -0.10]"})
    return Table(name, "Results on a_b", data, shown, 2, [NOTE], SIGNATURE, [WARNING])


def long_and_wide_table(measures):
    systems = [f"transformer diverse-beam:strength={index}" for index in range(18)]
    rows = [
        [
            "testA",
            f"measure {measure}",
            a,
            b,
            "-12.5",
            "[-20.1, -4.9]",
            "t(59) = -3.20",
            "<0.001",
            f"r{index}x",
        ]
        for measure in range(measures)
        for index, (a, b) in enumerate(combinations(systems, 2), 153 * measure)
    ]
    header = ["Split", "Measure", "A", "B", "Difference in the mean", "95% CI", "Test", "p", "Row"]
    frame = pd.DataFrame(rows, columns=header)
    return Table("pairs", "Pairwise comparisons", frame, frame, 4, [NOTE], SIGNATURE, [WARNING])
