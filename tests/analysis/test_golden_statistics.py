"""Against SciPy, statsmodels and the krippendorff package, as recorded in golden/statistics.json."""

import json

import pytest

from analysis.stats.agreement import krippendorff_alpha
from analysis.stats.families import holm
from analysis.stats.intervals import wilson
from analysis.stats.paired import mcnemar, paired_t

pytestmark = pytest.mark.realdata


@pytest.fixture(scope="module")
def golden(data):
    recorded = json.loads((data / "golden" / "statistics.json").read_text())
    return {
        name: part["cases"] for name, part in recorded.items() if isinstance(part, dict) and "cases" in part
    }


def close(*expected, absolute=1e-12):
    return pytest.approx([float(value) for value in expected], rel=1e-8, abs=absolute, nan_ok=True)


def test_paired_t(golden):
    for case in golden["paired_t"]:
        expected = case["expected"]
        if "error" in expected:
            with pytest.raises(ValueError, match="one length"):
                paired_t(case["a"], case["b"])
            continue
        found = paired_t(case["a"], case["b"])
        assert [found.t] == close(expected["t"]), case["name"]
        assert [found.p] == close(expected["p"], absolute=0), case["name"]
        assert found.df == expected["df"] or not case["a"]


def test_mcnemar(golden):
    cases = golden["mcnemar_exact"]
    assert [mcnemar(c["only_a"], c["only_b"]) for c in cases] == close(*(c["p"] for c in cases), absolute=0)


def test_wilson(golden):
    for case in golden["wilson"]:
        assert list(wilson(case["successes"], case["n"], case["confidence"])) == close(*case["expected"])


def test_holm(golden):
    for case in golden["holm"]:
        assert list(holm(case["p"])) == close(*case["expected"]["adjusted"], absolute=0)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_krippendorff_alpha(golden, level):
    for case in golden["krippendorff_alpha"]:
        units, values = zip(*(cell for rater in case["ratings"] for cell in enumerate(rater)), strict=True)
        expected = case["expected"][level]
        undefined = isinstance(expected, dict)
        assert [krippendorff_alpha(units, values, level)] == close("nan" if undefined else expected)
