import json
import subprocess
import time
from collections import Counter

import httpx

from tests import samples

FINISHED_TRIALS = """
import json
finished = Trial.objects.filter(answers__kind="rate")
print(json.dumps(list(finished.values_list("stimulus", "worker", "stimulus__target__picture"))))
"""


def prepare(site, folder, pictures, **keys):
    site.run("import_dataset", "blocks", samples.write_unc(folder, pictures))
    rows = [(ref, "a block") for ref in range(2 * pictures)]
    site.run("import_outputs", "blocks", "vague", samples.write_outputs(folder / "vague.json", rows))
    site.serve()
    shared = {"name": "load", "dataset": "blocks", "splits": ["testA"], "systems": ["vague", "human"]}
    return site.open_study(**shared, targets=pictures, **keys)


def status(site):
    return json.loads(site.run("study", "status", "load", "--format", "json").stdout)


def test_fifty_workers_fill_a_study_exactly_through_a_kill_and_restart(installation, tmp_path):
    site = installation
    prepare(site, tmp_path, 50, batch=5)
    crowd = site.start(
        "simulate", "load", "--url", site.url, "--workers", 50, "--pace", 0.2, stderr=subprocess.PIPE
    )
    while len(site.query("select 1 from studies_answer where kind = 'rate'")) < 50:
        assert crowd.poll() is None, crowd.communicate()
        time.sleep(0.1)
    site.kill()
    assert 0 < status(site)["filled"] < 300
    time.sleep(0.5)
    site.serve()
    out, err = crowd.communicate()
    assert crowd.returncode == 0, err
    assert "300 of 300 judgments, by 60 SIMULATED workers" in out

    rows = json.loads(site.run("shell", "-v", 0, "-c", FINISHED_TRIALS).stdout)
    assert sorted(Counter(stimulus for stimulus, _, _ in rows).values()) == [3] * 100
    assert len({(worker, picture) for _, worker, picture in rows}) == 300


def test_a_wrong_address_does_not_mark_the_study_as_simulated(installation, tmp_path):
    link = prepare(installation, tmp_path, 2)
    assert httpx.get(link, trust_env=False).status_code == 200
    assert (
        "does not serve"
        in installation.run("simulate", "load", "--url", installation.url + "/x", ok=False).stderr
    )
    installation.kill()
    assert "Cannot reach" in installation.run("simulate", "load", "--url", installation.url, ok=False).stderr
    assert not status(installation)["simulated"]
