import json
import re

import httpx
import pytest

from tests.installation import Installation, sign_in


@pytest.fixture
def installation(tmp_path):
    """With nothing in its home, as for a new user."""
    with Installation(tmp_path / "home") as made:
        yield made


def start_demo(installation):
    installation.server = installation.start("demo", "--port", 0, "--no-worker")
    links = []
    while len(links) < 5:
        line = installation.server.stdout.readline()
        assert line, "the demo ended"
        links += re.findall(r"http://\S+", line)
    return links


def test_the_demo_prints_links_that_work_and_can_be_started_again(installation):
    site, join, join_sets, game, signin = start_demo(installation)
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as browser:
        assert "demo-try-it" not in browser.get(site).text
        assert "demo-try-it" in sign_in(browser, signin).text
        assert "ReferIt" in browser.get(game).text
        assert "SIMULATED" in browser.get(site + "studies/demo-simulated/report/").text
        assert "stopped early" in browser.get(site + "studies/demo-stopped-early-simulated/report/").text
        step = browser.post(site + "api/join/", json={"key": join.split("/")[-1], "consent": True}).json()[
            "step"
        ]
        assert browser.get(site[:-1] + step["image"]["url"]).headers["Content-Type"] == "image/jpeg"
        entry = {"key": join_sets.split("/")[-1], "consent": True}
        assert len(browser.post(site + "api/join/", json=entry).json()["step"]["texts"]) == 5
    installation.kill()

    assert start_demo(installation)[1].split("/")[-1] == join.split("/")[-1]
    jobs = installation.query("select kind, state, after_id from jobs_job where needs_torch order by id")
    assert jobs == [("train", "queued", None), ("generate", "queued", 1)]
    ((text,),) = installation.query("select text from experiments_experiment")
    (file := installation.home / "demo.toml").write_text(text)
    installation.run("experiment", "run", file, "--out", installation.home / "out")
    scores = json.loads((installation.home / "out/experiment.json").read_text())["outputs"]["scores"][
        "results"
    ]
    gaps = [each for each in scores["comparisons"] if (each["a"], each["b"]) == ("precise", "careless")]
    assert [each["difference"] > 0 for each in gaps if each["score"] == "cider"] == [True, True]
    report = json.loads(installation.run("report", "demo-simulated", "--format", "json").stdout)
    assert not any(report["left_out"].values())
    # Hands are dealt at random, and twenty targets cannot be trusted to part colour-only from the best.
    for split in report["splits"].values():
        success = {name: found["task_success"] for name, found in split["systems"].items()}
        assert min(success["human"], success["precise"]) > success["careless"]
    splits = [split["systems"] for split in report["splits"].values()]
    assert sum(each["colour-only"]["successes"] - each["careless"]["successes"] for each in splits) > 0

    report = json.loads(installation.run("report", "demo-rules-simulated", "--format", "json").stdout)
    success = {name: found["task_success"] for name, found in report["splits"]["testA"]["systems"].items()}
    assert success["voa-fitted"] > success["type-only"] < success["voa"]

    report = json.loads(installation.run("report", "demo-sets-simulated", "--format", "json").stdout)
    least, most = (report["splits"]["testA"]["systems"][name] for name in ("varied-0.1", "varied-1.0"))
    assert least["quality"] > most["quality"]
    assert least["diversity"] < most["diversity"]

    report = json.loads(installation.run("report", "demo-stopped-early-simulated", "--format", "json").stdout)
    assert (report["simulated"], report["sequential"]["stopped"]) == (True, "difference")
    assert report["splits"]["testA"]["ranking"][0]["ahead_of"] == ["careless"]
    assert report["counts"]["judgments"] < report["counts"]["slots"]
