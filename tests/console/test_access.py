"""Every route, as a stranger, a worker and an analyst. A new route is covered as soon as it exists."""

import io
import re
import zipfile
from html import unescape
from itertools import product

import pytest
from django.apps import apps
from django.test import Client
from django.urls import get_resolver

from evalsite.corpus.models import Dataset, Picture
from evalsite.crowd import lifecycle
from evalsite.experiments.submit import start as start_experiment
from evalsite.jobs.submit_training import ask_training
from evalsite.judgments.records import Options
from evalsite.judgments.store import import_judgments
from evalsite.recruiting.models import Visit
from evalsite.studies.models import Assignment
from mturk.standin.server import MTurkStandIn
from tests import players
from tests.crowd import design, opened
from tests.experiments.steps import STUDY, text
from tests.recruiting.market import Market

PUBLIC = {
    *("s/<str:key>/", "s/<str:key>", "g/<str:key>/", "g/<str:key>", "r/<str:key>/"),
    *("api/join/", "api/step/", "api/answer/", "api/more/", "api/withdraw/", "api/picture/<slug:key>"),
    *("api/game/join/", "api/game/picture/<slug:key>", "api/recruit/join/"),
    *("accounts/login/", "accounts/logout/", "accounts/link/<int:user_id>/<str:token>"),
}
ANALYSTS_MAY_POST = ("/accounts/password/", "/pack/", "/analysis/")
NEVER_FOR_ANALYSTS = re.compile(
    r"^/(people|log|new)/|/upload/|/pay/.|^/studies/[^/]+/draft/.|/models/with/"
    r"|/(train|rules|generate|fine-tune|listener)/$|^/experiments/(.*/)?(new|edit|manage|resume|cancel)/$"
)
WORKER_ID = "A2SECRETWORKER"


def routes(patterns=None, start=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = start + str(each.pattern)
        yield from routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


@pytest.fixture
def world(blocks, monkeypatch, tmp_path):
    """A paid study with a worker, a game, a draft, a model, an experiment and imported judgments."""
    (table := tmp_path / "ratings.csv").write_text(f"item,worker,good\n1,{WORKER_ID},yes\n")
    import_judgments("elsewhere", table, Options(item="item", ratings=["good"]))
    study, game = opened(targets=1, judgments=1, quorum=1), players.opened()
    draft = lifecycle.save_draft(design(name="draft")).design.name
    job = ask_training(
        "blocks", "m", {"features": "geometry"}, train_split="testA", val_split="testA", queue=True
    )
    experiment = start_experiment(text(studies=[STUDY]))
    with MTurkStandIn() as standin:
        market = Market("mturk", standin, monkeypatch)
        market.publish()
        visitors = [market.accept(worker).work() for worker in (WORKER_ID, f"{WORKER_ID}2")]
        # An empty account puts the service's own words into the ledger.
        standin.balance *= 0
        market.sync()
    keys = {Dataset.objects.get().pk, Picture.objects.first().pk, job.pk, job.model_id, experiment.pk}
    values = {"name": [study.name, game.name, draft, "blocks", "elsewhere"], "key": keys, "user_id": [1]}
    values |= {"part": ["results"], "format": ["csv"], "language": ["de"], "family": ["openai"]}
    addresses = set()
    for route in set(routes()) - PUBLIC:
        names = re.findall(r"<\w+:(\w+)>", route)
        template = "/" + re.sub(r"<\w+:\w+>", "{}", route)
        addresses |= {template.format(*chosen) for chosen in product(*(values[name] for name in names))}
    secrets = [
        WORKER_ID,
        study.key,
        game.key,
        market.posting.key,
        *(each.arrival.assignment for each in visitors),
    ]
    secrets += [
        *Assignment.objects.values_list("code", flat=True),
        *Visit.objects.values_list("code", flat=True),
    ]
    return sorted(addresses), secrets, visitors[0].token


def stored():
    ours = (
        model
        for model in apps.get_models()
        if model.__module__.startswith(("evalsite", "django.contrib.auth"))
    )
    return {model: list(model.objects.order_by("pk").values()) for model in ours}


def text_of(reply):
    content = reply.getvalue()
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    return content.decode(errors="ignore")


def test_nothing_is_open_that_should_not_be(world, analyst, researcher, monkeypatch):
    monkeypatch.setattr("analysis.scores.meteor_program.shutil.which", lambda _: None)
    addresses, secrets, token = world
    before = stored()
    assert set(routes()) >= PUBLIC

    for outsider in (Client(), Client(headers={"Authorization": f"Bearer {token}"})):
        for address, ask in product(addresses, (outsider.get, outsider.post)):
            assert ask(address).headers.get("Location", "").startswith("/accounts/login/"), address
        for route in PUBLIC - {
            "accounts/login/",
            "accounts/logout/",
            "accounts/link/<int:user_id>/<str:token>",
        }:
            if "<" in route:
                assert outsider.get("/" + re.sub("<.*>", "0" * 32, route)).status_code == 404, route

    links = set()
    for address in addresses:
        reply = analyst.get(address)
        assert reply.status_code in ((403, 405) if NEVER_FOR_ANALYSTS.search(address) else range(200, 406)), (
            address
        )
        page = text_of(reply)
        assert [secret for secret in secrets if secret in page] == [], address
        links |= {unescape(link).split("?")[0] for link in re.findall(r'<a [^>]*href="(/[^"]*)"', page)}
        if not address.endswith(ANALYSTS_MAY_POST):
            assert analyst.post(address).status_code == 403, address
    assert len(links) > 20
    assert [link for link in links if NEVER_FOR_ANALYSTS.search(link)] == []
    assert stored() == before
    # The secrets are there to be found, by those who may.
    assert secrets[1] in researcher.get("/studies/pilot/").text
