"""The README's commands, on real photographs and UNC's sample outputs."""

import csv
import json
import pickle
from collections import Counter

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
            assert found["interval"] == pytest.approx(
                list(binomtest(successes, 8).proportion_ci(method="wilson"))
            )
