"""The README's commands, on real photographs and UNC's sample outputs."""

import csv
import json
import pickle
import re
from collections import Counter
from pathlib import Path

import pytest
from pycocotools import mask
from scipy.stats import binomtest


@pytest.mark.realdata
def test_from_import_to_result_table(installation, data, tmp_path):
    site, source = installation, data / "refcoco-real" / "refcoco"
    site.run("import_dataset", "refcoco", source)
    for split in ("testA", "testB"):
        site.run(
            "import_outputs",
            "refcoco",
            "unc",
            data / f"text/model-outputs/unc_sample_expressions_{split}.json",
        )
    site.serve()
    site.open_study(
        name="pilot", dataset="refcoco", splits=["testA", "testB"], systems=["unc", "human"], targets=8
    )
    site.run("simulate", "pilot", "--url", site.url, "--workers", 5)
    site.run("study", "close", "pilot")
    report = json.loads(site.run("report", "pilot", "--format", "json").stdout)
    assert "Task success" in site.run("report", "pilot").stdout
    site.run("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    with (tmp_path / "out" / "judgments.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))

    # The table again, from the drawn boxes and the original files alone.
    boxes = {a["id"]: a["bbox"] for a in json.loads((source / "instances.json").read_text())["annotations"]}
    refs = {str(ref["ref_id"]): ref for ref in pickle.loads((source / "refs(unc).p").read_bytes())}
    hits = Counter()
    for row in rows:
        ref = refs[row["ref_id"]]
        if "human" in row["systems"]:
            assert row["text"] in [sentence["sent"] for sentence in ref["sentences"]]
        if row["box_x"]:
            drawn = [float(row[f"box_{side}"]) for side in ("x", "y", "width", "height")]
            for system in row["systems"].split(" | "):
                hits[ref["split"], system, ref["ref_id"]] += (
                    mask.iou([drawn], [boxes[ref["ann_id"]]], [0])[0, 0] >= 0.5
                )
    for split in ("testA", "testB"):
        for system in ("unc", "human"):
            successes = sum(count >= 2 for key, count in hits.items() if key[:2] == (split, system))
            found = report["splits"][split]["systems"][system]
            assert (found["n"], found["successes"]) == (8, successes)
            assert found["wilson_interval"] == pytest.approx(
                list(binomtest(successes, 8).proportion_ci(method="wilson"))
            )


@pytest.mark.realdata
def test_the_readmes_study_file_opens_on_the_sample_and_its_report_leads_with_a_ranking(
    installation, data, tmp_path
):
    site, readme = installation, (Path(__file__).parents[1] / "README.md").read_text()
    (tmp_path / "pilot.toml").write_text(re.search(r"<<'END'\n(.*?)END", readme, re.S)[1])
    site.run("import_dataset", "refcoco", data / "refcoco-real" / "refcoco")
    site.run(
        "import_outputs", "refcoco", "unc", data / "text/model-outputs/unc_sample_expressions_testA.json"
    )
    assert "CIDEr" in site.run("score", "refcoco", "unc", "--split", "testA", "--no-meteor").stdout
    site.run("study", "create", tmp_path / "pilot.toml")
    site.run("study", "open", "pilot")
    site.serve()
    site.run("simulate", "pilot", "--url", site.url, "--workers", 5)
    printed = site.run("report", "pilot").stdout
    assert re.match(r"SIMULATED.*\n\nTask success in testA\n +1 +(human|unc)", printed)
    assert len(printed.splitlines()) < 25
