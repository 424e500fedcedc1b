"""The recipe in deploy/: nginx before the units' own commands, on PostgreSQL, Redis and a bucket."""

import asyncio
import io
import json
import os
import re
import shlex
import signal
import ssl
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from zipfile import ZipFile

import boto3
import httpx
import psutil
import psycopg
import pytest
from django.core.files.storage import default_storage
from django.utils.crypto import salted_hmac
from moto.s3.models import s3_backends
from moto.server import ThreadedMotoServer
from PIL import Image
from redis import Redis
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from evalsite.corpus.copies import LISTED_FROM, held_among, keep_copy
from evalsite.errors import InputError
from tests import samples
from tests.game.test_sockets import Client, play_round
from tests.installation import Installation, sign_in
from tests.postgres import postgres
from tests.redis_server import redis_server
from tests.system.proxies import DEPLOY, caddy, free_port, is_listening, nginx, until

SECRET_KEY = "".join(f"{number:02}" for number in range(32))
WORKER_ID = "A2SECRETWORKER"
RATINGS = {"grammaticality": 4, "main_aspects": 2, "correctness": 5, "naturalness": 1}


@contextmanager
def bucket():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        yield endpoint, boto3.resource("s3", "us-east-1", endpoint_url=endpoint).create_bucket(Bucket="lab")
    finally:
        # Moto's servers share one store, so the next would start with this one's files.
        s3_backends.reset()
        server.stop()


def start_unit(lab, name, *more):
    command = re.search(r"ExecStart=(.*)", (DEPLOY / f"refstudy-{name}.service").read_text())[1]
    with (lab.folder / f"{name}.log").open("a") as log:
        return lab.site.start(*shlex.split(command)[1:], *more, stderr=log)


def browser(lab, url=None, certificate=None, address="127.0.0.1"):
    tls = ssl.create_default_context(cafile=certificate or lab.certificate)
    transport = httpx.HTTPTransport(verify=tls, local_address=address)
    return httpx.Client(base_url=url or lab.url, transport=transport, trust_env=False, timeout=120)


def post_form(client, path, fields, **options):
    client.get(path)
    fields = fields | {"csrfmiddlewaretoken": client.cookies["csrftoken"]}
    return client.post(path, data=fields, headers={"Origin": str(client.base_url).rstrip("/")}, **options)


def upload_blocks(lab):
    root, packed = samples.write_unc(lab.folder / "unc", 6, ("train", "val", "testA")).parent, io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for path in root.rglob("*.*"):
            archive.write(path, path.relative_to(root))
        archive.writestr("padding", bytes(4 * 2**20))
    files = {"data_files": ("blocks.zip", packed.getvalue())}
    outcome = upload(lab, "/datasets/upload/", {"name": "blocks", "whole": "True"}, files)
    assert outcome.startswith("Imported blocks: 6 pictures, 12 objects.")


def upload(lab, path, fields, files):
    """Send the files, confirm their preview twice, and give the outcome of the one import."""
    preview = post_form(lab.researcher, path, fields, files=files).headers["Location"]
    until(lambda: "As it will be stored" in lab.researcher.get(preview).text)
    confirm = fields | {"action": "store"}
    [job] = {post_form(lab.researcher, preview, confirm).headers["Location"] for _ in range(2)}
    return outcome_of(lab, int(job.split("/")[2]))


def outcome_of(lab, job):
    ended = "select outcome from jobs_job where id = ? and ended_at is not null"
    return until(lambda: lab.site.query(ended, job))[0][0]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("lab"), free_port()
    lab = SimpleNamespace(folder=folder, url=f"https://127.0.0.1:{port}", plain_port=free_port())
    with ExitStack() as stack:
        endpoint, lab.bucket = stack.enter_context(bucket())
        lab.settings = {
            "DATABASE_URL": stack.enter_context(postgres()),
            "REDIS_URL": stack.enter_context(redis_server(folder)),
            "REFSTUDY_URL": lab.url,
            "REFSTUDY_SECRET_KEY": SECRET_KEY,
            "REFSTUDY_FILES": "s3://lab/refstudy",
            "AWS_ENDPOINT_URL_S3": endpoint,
        }
        lab.site = site = stack.enter_context(Installation(folder / "home", **lab.settings))
        site.port = free_port()
        lab.certificate = stack.enter_context(nginx(folder, port, lab.plain_port, site.port))
        site.server = start_unit(lab, "web", "--port", site.port)
        lab.printed = site.server.stdout.readline() + site.server.stdout.readline()
        start_unit(lab, "worker")
        lab.visitor, lab.researcher = (stack.enter_context(browser(lab)) for _ in range(2))
        link = site.run("signin").stdout.strip()
        assert sign_in(lab.researcher, link).url == f"{lab.url}/"
        upload_blocks(lab)
        design = {"dataset": "blocks", "splits": ["testA"], "systems": ["human"], "targets": 2}
        lab.study = site.open_study(name="pilot", judgments=9, quorum=5, **design).rpartition("/")[2]
        patient = dict.fromkeys(("lobby_seconds", "idle_seconds", "round_seconds"), 600)
        lab.game = site.open_game(name="play", dataset="blocks", expressions=9, **patient).rpartition("/")[2]
        lab.secrets = [link.rpartition("/")[2], lab.study, lab.game, WORKER_ID, SECRET_KEY]
        yield lab


def join(lab, client):
    reply = client.post("/api/join/", json={"key": lab.study, "consent": True}).json()
    lab.secrets += [*reply["token"].split(":"), reply["step"]["image"]["url"].rpartition("/")[2]]
    return {"Authorization": f"Bearer {reply['token']}"}, reply["step"]


def finish(client, token, step):
    while step["kind"] != "done":
        if step["kind"] == "locate":
            assert Image.open(io.BytesIO(client.get(step["image"]["url"]).content)).size == samples.SIZE
        answer = {"box": samples.BOXES["red"]} if step["kind"] == "locate" else {"ratings": RATINGS}
        # In chunks, as some proxies send it.
        body = iter([json.dumps({"step": step["id"], "answer": answer}).encode()])
        step = client.post("/api/answer/", content=body, headers=token).json()["step"]
    return step["code"]


def socket_to(url, certificate):
    tls = ssl.create_default_context(cafile=certificate)
    return connect(f"wss{url.removeprefix('https')}/ws/game/", ssl=tls, proxy=None)


def web_processes(lab):
    children = psutil.Process(lab.site.server.pid).children()
    return [each for each in children if each.status() != "zombie" and "spawn_main" in str(each.cmdline())]


def play(lab, client, certificate):
    url = str(client.base_url).rstrip("/")

    class Player(Client):
        async def enter(self):
            # Only one process is left to take the socket, so that the two players are on different ones.
            self.other.suspend()
            try:
                self.socket = await socket_to(url, certificate)
            finally:
                self.other.resume()
            await self.send("hello", token=self.token)
            return await self.until("state")

    async def one_round():
        arriving = []
        for player in players:
            arriving.append(asyncio.create_task(player.arrive()))
            while not player.heard and not arriving[-1].done():
                await asyncio.sleep(0.05)
        await asyncio.gather(*arriving)
        await play_round(*sorted(players, key=lambda player: player.round["role"], reverse=True))
        await asyncio.gather(*(player.socket.close() for player in players))

    players = [Player(client, SimpleNamespace(url=url), lab.game) for _ in range(2)]
    for player, process in zip(players, web_processes(lab), strict=True):
        player.other = process
        lab.secrets += player.token.split(":")
    asyncio.run(one_round())
    picture = client.get(players[0].round["image"]["url"])
    assert Image.open(io.BytesIO(picture.content)).size == samples.SIZE


@pytest.fixture(scope="module")
def other(lab):
    """A further machine, with a home of its own and a proxy that is not on 127.0.0.1."""
    with Installation(lab.folder / "other", REFSTUDY_PROXIES="127.0.0.4/31", **lab.settings) as site:
        site.port = free_port()
        site.start("serve", "--port", site.port, "--site-only").stdout.readline()
        yield site


def test_a_study_is_done_from_the_bucket_and_a_machine_with_its_own_home_can_take_over(lab, other):
    token, step = join(lab, lab.visitor)
    assert finish(lab.visitor, token, step) in lab.researcher.get("/studies/pilot/workers/").text
    with browser(lab, other.url) as direct:
        assert finish(direct, *join(lab, lab.visitor))
    assert [path for home in (other.home, lab.site.home) for path in home.rglob("*.jpg")] == []
    assert not (other.home / "secret-key").exists()
    named = lab.site.query("select file from corpus_picture union select file from studies_studytarget")
    assert {f"refstudy/{name}" for (name,) in named} <= {each.key for each in lab.bucket.objects.all()}


def test_postgresql_gives_up_on_a_silent_machine_within_half_a_minute(lab):
    program = """
from django.db import connection
cursor = connection.cursor()
for name in ("keepalives_idle", "keepalives_interval", "keepalives_count", "user_timeout"):
    print(cursor.execute(f"SHOW tcp_{name}").fetchone()[0])
"""
    idle, interval, count, unanswered = map(int, lab.site.run("shell", "-v0", "-c", program).stdout.split())
    assert idle + interval * count <= 30
    assert 0 < unanswered <= 30_000


def test_a_bucket_is_listed_under_its_prefix_and_its_faults_are_named(lab, settings):
    options = {"bucket_name": "lab", "location": "a/b", "endpoint_url": lab.settings["AWS_ENDPOINT_URL_S3"]}
    settings.STORAGES = {"default": {"BACKEND": "evalsite.storage.s3.Bucket", "OPTIONS": options}}
    kept = keep_copy(b"picture", "jpg")
    assert lab.bucket.Object(f"a/b/{kept}").get()["Body"].read() == b"picture"
    for count in (1, LISTED_FROM):
        assert held_among([kept, *(f"pictures/{number}.jpg" for number in range(count))]) == {kept}
    with pytest.raises(FileNotFoundError):
        default_storage.open("pictures/0.jpg")
    settings.STORAGES = {
        "default": {"BACKEND": "evalsite.storage.s3.Bucket", "OPTIONS": options | {"bucket_name": "x"}}
    }
    with pytest.raises(InputError, match=r"REFSTUDY_FILES.*NoSuchBucket"):
        keep_copy(b"picture", "jpg")


def test_players_on_two_processes_play_a_round_over_wss(lab):
    play(lab, lab.visitor, lab.certificate)


def test_the_worker_trains_on_pictures_from_the_bucket(lab):
    tiny = ["--arch", "lstm", "--features", "pixels", "--width", 16, "--epochs", 1]
    lab.site.run("train", "blocks", "m", *tiny, "--queue")
    [(trained,)] = lab.site.query("select id from jobs_job where kind = 'train'")
    assert outcome_of(lab, trained).startswith("Trained m")
    assert list((lab.site.home / "features").iterdir())


def test_every_response_has_a_policy_and_only_workers_pages_may_be_framed(lab):
    for path in ("/", "/accounts/login/", "/nothing", "/health", "/api/step/", "/static/console/console.css"):
        for reply in (lab.visitor.get(path), lab.visitor.post(path), lab.researcher.get(path)):
            assert re.fullmatch(
                "default-src 'self';[^,]* frame-ancestors 'none'", reply.headers["Content-Security-Policy"]
            )
            assert reply.headers["X-Frame-Options"] == "DENY"
    for path in (f"/s/{lab.study}", f"/g/{lab.game}", "/r/unknown/"):
        headers = lab.visitor.get(path).headers
        assert "frame-ancestors" not in headers["Content-Security-Policy"]
        assert "X-Frame-Options" not in headers
        assert headers["Strict-Transport-Security"].startswith("max-age=2592000")
    assert all(cookie.secure for cookie in lab.researcher.cookies.jar)


def test_only_what_is_known_to_be_plain_http_is_redirected(lab):
    page = f"/s/{lab.study}"
    assert lab.visitor.get(f"http://127.0.0.1:{lab.plain_port}{page}").headers["Location"] == lab.url + page
    told = {"X-Forwarded-Proto": "http"}
    assert lab.visitor.get(lab.site.url + page, headers=told).headers["Location"] == lab.url + page
    assert lab.visitor.get(lab.site.url + page).status_code == 200
    assert lab.visitor.get(f"{lab.site.url}/health/", headers=told).status_code == 200


def test_only_a_named_proxy_is_believed_about_a_visitors_address(lab, other, settings):
    settings.SECRET_KEY, claimed = SECRET_KEY, "192.0.2.1"
    for url, sender, known_as in (
        (lab.url, "127.0.0.2", "127.0.0.2"),
        (other.url, "127.0.0.3", "127.0.0.3"),
        (other.url, "127.0.0.4", claimed),
    ):
        with browser(lab, url, address=sender) as client:
            client.get("/accounts/link/1/wrong", headers={"X-Forwarded-For": claimed})
        (stored,) = lab.site.query("select address from console_signinattempt order by id")[-1]
        assert stored == salted_hmac("sign-in", known_as).hexdigest()


def test_large_bodies_and_messages_are_refused(lab):
    for url in (lab.url, lab.site.url):
        for body in (bytes(70_000), iter([bytes(7_000)] * 10)):
            reply = lab.visitor.post(f"{url}/api/answer/", content=body)
            assert (reply.status_code, reply.json()["error"]) == (413, "too-large")
            assert "Content-Security-Policy" in reply.headers
        assert lab.visitor.post(f"{url}/accounts/login/", content=bytes(2_700_000)).status_code == 413

    async def send(size):
        async with socket_to(lab.url, lab.certificate) as socket:
            await socket.send("x" * size)
            return json.loads(await socket.recv())

    assert asyncio.run(send(16 * 1024))["error"] == "invalid"
    with pytest.raises(ConnectionClosed, match="1009"):
        asyncio.run(send(16 * 1024 + 1))


def test_judgments_larger_than_a_form_arrive_whole(lab):
    rows = "".join(f"{number},{WORKER_ID},yes,{'x' * 30_000}\n" for number in range(120))
    fields = {"name": "elsewhere", "item": "item", "ratings": "good", "whole": "True"}
    files = {"file": ("ratings.csv", f"item,worker,good,note\n{rows}".encode())}
    assert "120 judgments" in upload(lab, "/judgments/upload/", fields, files)


def test_health_names_a_service_that_hangs_without_waiting_for_it(lab):
    well = dict.fromkeys(("database", "files", "disk", "redis"), "ok")
    until(lambda: lab.visitor.get("/health").json() == {"status": "ok", "checks": well})
    with Redis.from_url(lab.settings["REDIS_URL"]) as client:
        redis = client.info()["process_id"]
    os.kill(redis, signal.SIGSTOP)
    try:
        reply = until(lambda: (asked := lab.visitor.get("/health")).status_code == 503 and asked)
    finally:
        os.kill(redis, signal.SIGCONT)
    assert reply.json()["checks"]["redis"] == "slow"
    until(lambda: lab.visitor.get("/health").status_code == 200)


def test_more_processes_than_postgresql_has_connections_for_are_refused(lab):
    assert "max_connections" in lab.site.run("serve", "--port", 0, "--processes", 20, ok=False).stderr


def test_caddy_passes_pages_and_sockets_and_logs_no_address(lab, tmp_path):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    with caddy(tmp_path, port, lab.site.port) as certificate, browser(lab, url, certificate) as client:
        assert finish(client, *join(lab, client))
        play(lab, client, certificate)
    (down := tmp_path / "down").mkdir()
    with caddy(down, port, free_port()) as certificate, browser(lab, url, certificate) as client:
        assert client.get(f"/s/{lab.study}?{WORKER_ID}").status_code == 502
    log = (down / "caddy.log").read_text()
    assert "connection refused" in log
    assert [secret for secret in lab.secrets if secret in log] == []


def test_a_web_process_that_dies_is_replaced(lab):
    dead, _ = web_processes(lab)
    dead.kill()
    assert lab.visitor.get(f"/s/{lab.study}").status_code in (200, 502)
    until(lambda: len(found := web_processes(lab)) == 2 and dead not in found)


@contextmanager
def failing(lab, *tables):
    """Reading these tables gives an error that quotes a worker's id."""
    with psycopg.connect(lab.settings["DATABASE_URL"], autocommit=True) as database:
        for table in tables:
            database.execute(f"alter table {table} rename to was_{table}")
            database.execute(f"create view {table} as table was_{table} limit '{WORKER_ID}'::text::int")
        with pytest.raises(psycopg.DataError, match=WORKER_ID):
            database.execute(f"table {tables[0]}")
        yield
        for table in tables:
            database.execute(f"drop view {table}; alter table was_{table} rename to {table}")


def test_after_errors_everywhere_no_log_holds_a_secret(lab):
    """The last, since it ends the site."""
    token, step = join(lab, lab.visitor)
    player = lab.visitor.post("/api/game/join/", json={"key": lab.game, "consent": True}).json()["token"]
    link = lab.site.run("signin", "colleague").stdout.strip()
    lab.secrets += [*player.split(":"), link.rpartition("/")[2]]
    paths = [f"/s/{lab.study}", f"/g/{lab.game}", f"/r/{lab.study}/?workerId={WORKER_ID}", link]
    paths += [step["image"]["url"], "/api/step/"]
    headers = token | {"Referer": lab.url + paths[2]}

    async def greet():
        async with socket_to(lab.url, lab.certificate) as socket:
            await socket.send(json.dumps({"type": "hello", "token": player}))
            await asyncio.wait_for(socket.wait_closed(), 60)

    tables = ["studies_study", "studies_trial", "studies_worker", "game_game", "game_player", "auth_user"]
    with failing(lab, "recruiting_posting"):
        start_unit(lab, "schedule")
        until(lambda: "InvalidTextRepresentation" in (lab.folder / "schedule.log").read_text())
    with failing(lab, *tables, "recruiting_posting"):
        # These fail as they start.
        assert all(start_unit(lab, unit).wait(60) for unit in ("schedule", "worker", "web"))
        for path in paths:
            reply = lab.visitor.get(path, headers=headers)
            assert reply.status_code >= 500, path
            assert "Content-Security-Policy" in reply.headers
        asyncio.run(greet())
    assert lab.visitor.get(lab.site.url + paths[0], headers={"Host": WORKER_ID}).status_code == 400

    lab.site.kill()
    until(lambda: not is_listening(lab.site.port))
    for path in paths:
        reply = lab.visitor.get(path, headers=headers)
        assert (reply.status_code, reply.headers["Content-Security-Policy"]) == (502, "default-src 'none'")

    logs = {path.name: path.read_text() for path in lab.folder.glob("*.log")} | {"printed": lab.printed}
    assert "500 for GET /s/<str:key>\nTraceback" in logs["web.log"]
    assert "GET r 502" in logs["refstudy.log"]
    assert "/accounts/link/" not in lab.printed
    assert [(name, secret) for name, log in logs.items() for secret in lab.secrets if secret in log] == []
