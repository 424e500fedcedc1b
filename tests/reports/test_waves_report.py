"""An extended study, from the database to its pages, its export, an import, a plan and a comparison."""

import json
import re
from html import unescape

import pytest

from analysis.studies import build_report, read_folder
from evalsite.errors import InputError
from evalsite.reports.beside import compared, stored
from evalsite.reports.collect import collect
from evalsite.reports.plan_pilot import read_pilot
from evalsite.studies.models import Study
from tests.crowd import Participant, add_sets, add_system, fill, opened
from tests.judgments.files import imported, run

pytestmark = pytest.mark.usefixtures("blocks", "data_only")
SMALL = {"judgments": 1, "questions": [], "targets": 10}


def finding(**share):
    """Make workers find a system's targets if their number, modulo 4, is under its share."""

    def act(worker):
        stimulus = worker.stimulus
        is_found = int(stimulus.target.source.source_id) // 2 % 4 < share[stimulus.systems[0]]
        worker.send({"box": stimulus.target.box if is_found else None})

    return act


def reported():
    return json.loads(run("report", "pilot", "--format", "json"))


def add_gamma(folder):
    add_system(folder, "gamma", [(ref, f"block {ref}") for ref in range(24)])
    run("study", "extend", "pilot", "--systems", "gamma", "--against", "alpha")


def test_the_database_the_folder_and_the_pages_agree(analyst, tmp_path):
    fill(study := opened(**SMALL), finding(alpha=4, beta=0))
    before = reported()
    add_gamma(tmp_path)
    Participant(study).finish(finding(alpha=0, gamma=4))
    run("study", "exclude", "pilot", "w0003", "--reason", "Too quick")
    fill(study, finding(alpha=0, gamma=4))
    summary = reported()
    assert all(summary["waves"][0][key] == before[key] for key in ("splits", "signature", "left_out"))
    assert summary["waves"][1]["left_out"]["excluded"] == summary["left_out"]["excluded"] == 10
    run("rename", "system", "blocks", "gamma", "newer")
    renamed = reported()
    assert renamed == json.loads(json.dumps(summary).replace("gamma", "newer"))
    run("export", "pilot", "--out", tmp_path / "out", "--no-meteor")
    assert build_report(read_folder(tmp_path / "out")).summary == renamed

    page = analyst.get("/studies/pilot/report/").text
    assert page.index("Wave 1 is") < page.index("Wave 2 adds newer") < page.index("Pooled over the waves")
    assert "/side-by-side/?first=pilot" in page
    for address in set(re.findall(r'href="(/studies/pilot/stimuli/[^"]*)"', page)):
        if "category" not in address and "distractors" not in address:
            assert analyst.get(unescape(address)).text.count("<article") == 10
    cell = "/studies/pilot/stimuli/?split=testA&measure=accuracy&system=alpha"
    for more, hits, waves in (("", "10", {"1"}), ("&wave=2", "0", {"2"}), ("&versus=newer", None, {"2"})):
        reply = analyst.get(cell + more)
        assert reply.context["counts"].get("Hits") == hits
        assert set(re.findall(r", in wave (\d)</p>", reply.text)) == waves
    assert {analyst.get(cell + more).status_code for more in ("&wave=3", "&wave=1&versus=newer")} == {404}
    assert "expressions of alpha, beta and newer" in run("write_up", "pilot")

    first = imported(tmp_path / "out" / "judgments.csv", "")
    assert (first["counts"]["judgments"], first["left_out"]["later_waves"]) == (20, 20)
    assert "Only the earliest wave" in first["notes"][0]
    header, *rows = (tmp_path / "out" / "judgments.csv").read_text().splitlines()
    (tmp_path / "out" / "two.csv").write_text("\n".join([header, *(r for r in rows if r.endswith(",2"))]))
    assert list(imported(tmp_path / "out" / "two.csv", "", "y")["splits"]["testA"]["systems"]) == [
        "alpha",
        "newer",
    ]


def test_a_pilot_is_read_within_waves_and_a_comparison_reads_the_first(analyst, tmp_path):
    fill(study := opened(**SMALL), finding(alpha=3, beta=1))
    fill(other := opened(name="other", **SMALL), finding(alpha=3, beta=1))
    before = compared(stored(study), stored(other)).summary
    add_gamma(tmp_path)
    fill(study, finding(alpha=1, gamma=3))
    after = compared(stored(Study.objects.get(pk=study.pk)), stored(other)).summary
    assert (after["comparisons"], after["same_study"]) == (before["comparisons"], True)
    assert "only its first wave is compared" in after["notes"][0]
    for pair, wave in ((None, 1), (["gamma", "alpha"], 2)):
        pilot = read_pilot({"pilot": "pilot", "compare": pair})
        assert pilot.spread.targets == 10
        assert f"read in wave {wave}," in pilot.warnings[0]
    with pytest.raises(InputError, match="share no wave"):
        read_pilot({"pilot": "pilot", "compare": ["beta", "gamma"]})
    assert '<option value="gamma"' in analyst.get("/planner/?pilot=pilot").text


def test_sets_are_pooled_with_each_set_once(tmp_path):
    for name in ("dull", "varied"):
        add_sets(tmp_path, name, [f"a {name} {{}}", "that {} one"])
    study = opened(task="rate-set", systems=["dull"], set_size=2, judgments=1)
    fill(study, lambda worker: worker.judge_set(diversity=1))
    run("study", "extend", "pilot", "--systems", "varied", "--against", "dull", "--targets", 2)
    fill(study, lambda worker: worker.judge_set(diversity=4))
    report = build_report(collect(study).record)
    systems = report.summary["splits"]["testA"]["systems"]
    assert [(each["n"], each["diversity"]) for each in systems.values()] == [(6, (4 * 1 + 2 * 4) / 6), (6, 4)]
    assert report.charts["quality_diversity_automatic"].data["n"].tolist() == [6, 6]
    assert "on 6 targets, of which 2 are new" in report.waves[1].description


def test_one_system_with_no_judgment_in_any_wave_has_its_page_and_write_up(analyst):
    opened(systems=["alpha"])
    run("study", "extend", "pilot", "--targets", 2)
    assert run("report", "pilot", "--all").count("None of its stimuli is fully judged") == 2
    assert "Nothing to report yet" in analyst.get("/studies/pilot/report/").text
    assert "Wave 2 is a replication, with alpha on 2 targets" in run("write_up", "pilot")
