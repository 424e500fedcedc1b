"""Backups and upgrades by the real commands, on both databases and with a bucket."""

import itertools
import json
import sqlite3
import time
from contextlib import ExitStack, closing
from zipfile import ZipFile

import boto3
import httpx
import psycopg
import pytest
from moto.server import ThreadedMotoServer

from evalsite.backups.schema import LOCK
from tests.backups.homes import BACKUP, FIRST, assert_says_as_much, facts_of, files_of, rows_of, unpacked
from tests.installation import Installation
from tests.postgres import postgres

FACTS = facts_of(FIRST)
NAMES = [words.split()[1] for words in FACTS["said"] if words.startswith("report")]
OF_THE_RESTORE = {"audit_action", "backups_hold", "backups_keymark", "django_migrations", "sqlite_sequence"}
# In one process, since each would spend longer on loading libraries than on its work.
TELL_ALL = """
from django.core.management import call_command
for name in {names}:
    call_command("export", name, "--no-meteor", "--out", f"{out}/{{name}}")
for words in {asked}:
    with open(f"{out}/{{words}}", "w") as file:
        call_command(*words.split(), stdout=file)
"""


@pytest.fixture(scope="module")
def new_database():
    """With a collation and a time zone that are unlike SQLite's."""
    numbers = itertools.count()

    def create():
        name = f"lab{next(numbers)}"
        admin.execute(f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
        admin.execute(f"ALTER DATABASE {name} SET timezone = 'Asia/Kolkata'")
        return f"{url.rpartition('/')[0]}/{name}"

    with postgres(durable=False) as url, psycopg.connect(url, autocommit=True) as admin:
        yield create


@pytest.fixture
def site(tmp_path, new_database):
    def make(name, kind="sqlite", **more):
        more.setdefault("DATABASE_URL", new_database() if kind == "postgres" else "")
        return stack.enter_context(Installation(tmp_path / name, REDIS_URL="", **more))

    with ExitStack() as stack:
        yield make


@pytest.fixture
def bucket():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    boto3.resource("s3", "us-east-1", endpoint_url=endpoint).create_bucket(Bucket="backups")
    yield {"REFSTUDY_FILES": "s3://backups/lab", "AWS_ENDPOINT_URL": endpoint}
    server.stop()


def all_told(site, out):
    site.run("shell", "-c", TELL_ALL.format(names=NAMES, asked=list(FACTS["said"]), out=out))
    return {str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def values_in(path):
    def plain(value):
        return json.loads(value) if isinstance(value, str) and value[:1] in ("{", "[") else value

    tables = rows_of(path)
    return {
        name: [{column: plain(value) for column, value in row.items()} for row in tables[name]]
        for name in tables.keys() - OF_THE_RESTORE
    }


def test_a_home_goes_to_postgresql_and_a_bucket_and_back_with_every_file_and_row_the_same(
    site, bucket, tmp_path
):
    old, server, laptop = site("old"), site("server", "postgres", **bucket), site("laptop")
    unpacked(FIRST, old.home)
    assert "first backed up to" in old.run("study", "status", "boxes").stderr
    old.run("backup", tmp_path / "old.zip")
    server.run("restore", tmp_path / "old.zip")
    told, retold = all_told(old, tmp_path / "told"), all_told(server, tmp_path / "retold")
    assert [name for name in told | retold if told.get(name) != retold.get(name)] == []
    for words, said in FACTS["said"].items():
        assert_says_as_much(json.loads(retold[words]), said, words)

    server.run("backup", tmp_path / "server.zip")
    laptop.run("restore", tmp_path / "server.zip")
    assert values_in(laptop.home / "refstudy.sqlite3") == values_in(old.home / "refstudy.sqlite3")
    assert files_of(laptop.home) == files_of(old.home)
    assert "not empty" in server.run("restore", tmp_path / "old.zip", ok=False).stderr

    server.run("study", "exclude", "boxes", "w0001", "--reason", "To make room.")
    server.serve()
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as browser:
        midway = {"Authorization": f"Bearer {FACTS['token']}"}
        step = browser.get("/api/step/", headers=midway).json()["step"]
        assert browser.get(step["image"]["url"]).content in files_of(old.home).values()
        reply = browser.post(
            "/api/answer/", json={"step": step["id"], "answer": {"box": None}}, headers=midway
        )
        assert reply.status_code == 200
        assert browser.post("/api/join/", json={"key": FACTS["key"], "consent": True}).json()["token"]


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_backup_of_a_running_study_is_of_one_instant_and_the_study_goes_on_from_it(site, kind, tmp_path):
    running, restored = site("running", kind), site("restored", kind)
    running.run("restore", BACKUP)
    shown = {"dataset": "shapes", "splits": ["testA"], "systems": ["precise"], "targets": 4}
    running.open_study(name="crowd", **shown, judgments=60)
    running.serve()
    crowd = running.start("simulate", "crowd", "--url", running.url, "--workers", 6, "--pace", 0.5)
    ours = "FROM studies_answer WHERE created_at > (SELECT max(opened_at) FROM studies_study)"
    while (acknowledged := running.query(f"SELECT count(*) {ours}")[0][0]) < 10:
        assert crowd.poll() is None
        time.sleep(0.1)
    running.run("backup", tmp_path / "live.zip")
    assert crowd.poll() is None
    crowd.kill()
    running.kill()

    restored.run("restore", tmp_path / "live.zip")
    kept = restored.query(f"SELECT id, trial_id, kind, data, created_at {ours} ORDER BY id")
    assert len(kept) >= acknowledged
    assert all(row in running.query(f"SELECT id, trial_id, kind, data, created_at {ours}") for row in kept)
    answers = "SELECT count(*) FROM studies_answer WHERE trial_id = studies_trial.id"
    assert restored.query(f"SELECT id FROM studies_trial WHERE answered <> ({answers})") == []
    restored.serve()
    restored.run("simulate", "crowd", "--url", restored.url, "--workers", 6)
    assert restored.query(f"SELECT count(*) {ours}")[0][0] > 400


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        ("UPDATE game_phrase SET text = 'a' || char(0) WHERE id = 3", "row 3 of game_phrase"),
        ("""UPDATE studies_answer SET data = '["\\u0000"]' WHERE id = 7""", "row 7 of studies_answer"),
    ],
)
def test_a_row_that_postgresql_cannot_hold_is_named_and_nothing_is_restored(site, tmp_path, spoil, named):
    old, server = site("old"), site("server", "postgres")
    unpacked(FIRST, old.home)
    with closing(sqlite3.connect(old.home / "refstudy.sqlite3")) as database:
        database.executescript(spoil)
    old.run("backup", tmp_path / "old.zip")
    assert named in server.run("restore", tmp_path / "old.zip", ok=False).stderr
    assert (server.query("SELECT * FROM corpus_dataset"), files_of(server.home)) == ([], {})


def test_postgresql_is_backed_up_as_it_is_before_an_upgrade(site, tmp_path):
    server = site("server", "postgres")
    server.run("migrate", "jobs", "0001")
    server.run("backup", tmp_path / "before.zip")
    with ZipFile(tmp_path / "before.zip") as packed:
        migrations = json.loads(packed.read("manifest.json"))["migrations"]
    assert list(map(tuple, migrations)) == sorted(server.query("SELECT app, name FROM django_migrations"))
    assert ["jobs", "0002_jobs_without_a_model"] not in migrations
    site("laptop").run("restore", tmp_path / "before.zip")


def test_hosts_that_start_together_migrate_one_after_another(site, new_database):
    url = new_database()
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("SELECT pg_advisory_lock(%s)", [LOCK])
        commands = [["migrate"], ["job", "list"], ["job", "list"]]
        hosts = [site(f"host{n}", DATABASE_URL=url).start(*words) for n, words in enumerate(commands)]
        waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
        while database.execute(waiting).fetchone()[0] < len(hosts):
            assert all(host.poll() is None for host in hosts)
            time.sleep(0.1)
        database.execute("SELECT pg_advisory_unlock(%s)", [LOCK])
        assert [host.wait() for host in hosts] == [0, 0, 0]
        assert not database.execute(
            "SELECT 1 FROM django_migrations GROUP BY app, name HAVING count(*) > 1"
        ).rowcount
