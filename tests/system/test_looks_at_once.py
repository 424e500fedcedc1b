"""Looks and waves with real threads and processes, and through a move to PostgreSQL."""

import subprocess

from tests.installation import Installation
from tests.postgres import postgres

OPENS = """
import threading
from django.conf import settings
from evalsite.crowd.signals import state_changed
from evalsite.studies import looks, protocol
from tests.crowd import opened
from tests.sequential import *

import_many(settings.HOME)
study = opened(**SEQUENTIAL)
"""
WORKS_WHILE_THE_SERVICE_HANGS = """
asked, answered = threading.Event(), threading.Event()
def hang(**_):
    asked.set()
    assert answered.wait(60)
state_changed.connect(hang)
*first, beyond = [protocol.join(study.key) for _ in range(5)]
codes = [work_directly(study, each)["code"] for each in first]
assert asked.wait(60)
codes.append(work_directly(study, beyond)["code"])
answered.set()
print(len(set(codes)), study.looks.get().outcome)
"""
LEAVES_THE_SECOND_LOOK_DUE = """
looks.decide_soon = lambda study: None
for number in range(8):
    looks.decide_due(study)
    work_directly(study, hits=alpha_pulls_ahead)
add_wave(plan_wave(study, Asked(systems=["human"], against=["alpha"])))
"""
WAVES = """
from evalsite.studies.waves.add import add_wave
from evalsite.studies.waves.asked import Asked
from evalsite.studies.waves.draw import plan_wave
"""
DECIDES_AND_EXTENDS_ON_CUE = """
from evalsite.errors import InputError
from evalsite.reports import decisions
from evalsite.studies import looks
from evalsite.studies.models import Study

def on_cue(result):
    print("ready", flush=True)
    input()
    return result

decide, study = decisions.decide, Study.objects.get()
decisions.decide = lambda *given: on_cue(decide(*given))
assert looks.decide_due(study) is None
try:
    add_wave(on_cue(plan_wave(study, Asked(targets=4, targets_per_picture=2))))
    print("added")
except InputError as error:
    print(error)
"""
TABLES = [
    "select number, outcome, judgments, digest from studies_look order by number",
    "select number, targets, digest from studies_wave order by number",
    "select id, stimulus_id, trial_id, retired from studies_slot order by id",
]


def test_nobody_waits_for_a_crowd_service_that_hangs_at_a_stop(installation):
    done = installation.run("shell", "-v0", "-c", OPENS + WORKS_WHILE_THE_SERVICE_HANGS)
    assert done.stdout.splitlines()[-1] == "5 difference"


def test_a_study_moves_to_postgresql_where_two_processes_decide_and_extend_it_once(tmp_path):
    with (
        postgres(durable=False) as url,
        Installation(tmp_path / "laptop", DATABASE_URL="", REDIS_URL="") as laptop,
        Installation(tmp_path / "server", DATABASE_URL=url, REDIS_URL="") as server,
    ):
        laptop.run("migrate")
        laptop.run("shell", "-c", OPENS + WAVES + LEAVES_THE_SECOND_LOOK_DUE)
        laptop.run("backup", tmp_path / "backup.zip")
        server.run("restore", tmp_path / "backup.zip")
        assert list(map(server.query, TABLES)) == list(map(laptop.query, TABLES))
        assert [row[1] for row in server.query(TABLES[0])] == ["continue"]

        words = ("shell", "-v0", "-c", WAVES + DECIDES_AND_EXTENDS_ON_CUE)
        both = [server.start(*words, stdin=subprocess.PIPE) for _ in range(2)]
        for _ in ("the look", "the wave"):
            assert [each.stdout.readline() for each in both] == ["ready\n"] * 2
            for each in both:
                print(file=each.stdin, flush=True)
        assert sorted(each.stdout.readline().strip() for each in both) == [
            "Wave 3 of 'pilot' has just been added, so no other was.",
            "added",
        ]
        assert server.query("select count(*) from audit_action where text like 'Look 2%'") == [(1,)]
        assert [row[0] for row in server.query(TABLES[1])] == [2, 3]
        laptop.run("study", "status", "pilot")
        assert server.query(TABLES[0]) == laptop.query(TABLES[0])
        assert server.query(TABLES[0])[-1][1:3] == ("difference", 64)
