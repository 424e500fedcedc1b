"""Filling a study with simulated workers, over HTTP or inside this process."""

import itertools
import math
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import httpx
from django.db import connection
from django.urls import reverse

from analysis.messages import Remedy
from evalsite.crowd import tokens
from evalsite.crowd.errors import Refusal
from evalsite.crowd.subjects import changing, find
from evalsite.errors import InputError
from evalsite.studies import protocol
from evalsite.studies.frozen import frozen
from evalsite.studies.models import Study, StudyTarget
from evalsite.studies.questionnaire import step as questionnaire
from evalsite.studies.simulation.persona import HONEST, Knowledge, Persona, words_of_references
from evalsite.studies.simulation.spammers import kind_of
from evalsite.studies.tasks.base import Step, Task

PATIENCE = 60
"""Seconds for which a worker keeps trying a server that has gone away."""

HOPELESS = 20
"""So many excluded workers for each one who is kept mean that the study will never fill."""


def reserve_for_simulation(name: str) -> Study:
    """Mark the study as simulated, for good. From here on it turns people away."""
    with changing(find(name, Study)) as study:
        _require_open(study)
        if not study.simulated and study.workers.exists():
            raise InputError(
                f"People have joined {name!r}, and simulated workers never mix with them. "
                "Rehearse on a copy of the study under another name."
            )
        study.simulated = True
        study.save()
    return study


def _require_open(study: Study) -> None:
    if study.state == Study.State.STOPPED:
        raise InputError(f"The study {study.name!r} was stopped by one of its looks, and needs nobody more.")
    if study.state != Study.State.OPEN:
        raise InputError(f"The study {study.name!r} is not open. Open it first.")


def _require_hope(study: Study) -> None:
    excluded = study.workers.filter(excluded=True).count()
    if excluded > HOPELESS * (study.workers.count() - excluded + 1):
        where = Remedy("`study workers`", "The Workers tab")
        raise InputError(f"The rules of {study.name!r} exclude nearly everyone. ", where, " says why.")


def _answer(task: Task, persona: Persona, step: Step) -> dict[str, Any]:
    if step["kind"] == questionnaire.KIND:
        return questionnaire.simulated(task, persona)
    if step["kind"] == "feedback":
        return {}
    target = StudyTarget.objects.get(stimuli__trials__key=step["id"].partition(".")[0])
    return (task.simulate if persona.kind == HONEST else task.spam)(step, target, persona)


def fill_directly(
    name: str,
    knowledge: Knowledge = words_of_references,
    *,
    spammers: float = 0,
    seed: str = "",
    on_join: Callable[[str, str], object] = lambda *_: None,
    seconds: float = math.inf,
) -> bool:
    """Send in one worker after another, with no server. False if the seconds ran out before the work did.

    `on_join` is told each worker's key and kind.
    """
    study, deadline = reserve_for_simulation(name), time.monotonic() + seconds
    task = frozen(study).task
    for number in itertools.count():
        if number and time.monotonic() >= deadline:
            break
        _require_hope(study)
        persona = Persona(f"{seed}{number}", knowledge, kind_of(task, number, spammers))
        try:
            token, step = protocol.join(study.key, simulation=protocol.simulation_pass(study))
        except Refusal:
            return True
        on_join(tokens.identity_in(token), persona.kind)
        while step["kind"] != "done":
            step = protocol.answer(token, step["id"], _answer(task, persona, step), persona.seconds())
    return False


def _check_address(client: httpx.Client, url: str, study: Study) -> None:
    """Check that the address serves the study, so that a mistyped one does not get it marked."""
    _require_open(study)
    try:
        status = client.get(url + reverse("worker-page", args=[study.key])).status_code
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"Cannot reach {url} ({error}). Is `serve` running there?") from error
    if status != httpx.codes.OK:
        raise InputError(
            f"{url} does not serve {study.name!r} (HTTP {status}). Has it the same REFSTUDY_HOME?"
        )


@dataclass
class Crowd:
    """Simulated workers who fill a study over HTTP."""

    study: Study
    url: str
    seed: int
    pace: float
    spammers: float
    on_answer: Callable[[], object]
    kinds: dict[str, str] = field(default_factory=dict)
    """The kind of each who has joined, by `Worker.key`."""
    arrivals: Iterator[int] = field(default_factory=itertools.count)
    stopped: threading.Event = field(default_factory=threading.Event)

    def fill(self, workers: int) -> None:
        """Keep `workers` at work at once, each finished one replaced, until the study lets no more in."""
        # A client for each seat, since a shared one inspects all its connections on every request.
        verify = httpx.create_ssl_context(trust_env=False)
        connect = partial(httpx.Client, timeout=30, trust_env=False, verify=verify)
        with connect() as client:
            _check_address(client, self.url, self.study)
        self.study = reserve_for_simulation(self.study.name)
        with ThreadPoolExecutor(workers) as pool:
            try:
                for seat in as_completed([pool.submit(self._keep_working, connect) for _ in range(workers)]):
                    seat.result()
            finally:
                self.stopped.set()

    def _keep_working(self, connect: Callable[[], httpx.Client]) -> None:
        try:
            with connect() as client:
                while not self.stopped.is_set() and self._one_worker(client):
                    pass
        finally:
            connection.close()

    def _one_worker(self, client: httpx.Client) -> bool:
        _require_hope(self.study)
        number, task = next(self.arrivals), frozen(self.study).task
        persona = Persona(f"{self.seed}:{number}", words_of_references, kind_of(task, number, self.spammers))
        entry = {"nonce": secrets.token_hex(16), "simulation": protocol.simulation_pass(self.study)}
        if not (reply := self._post(client, "join", {"key": self.study.key, "consent": True} | entry)):
            return False
        token = reply["token"]
        self.kinds[tokens.identity_in(token)] = persona.kind
        while reply and not self.stopped.wait(self.pace):
            step = reply["step"]
            if step["kind"] == "done":
                reply = self._post(client, "more", {}, token) if step["more"] else None
            else:
                given = _answer(task, persona, step)
                body = {"step": step["id"], "answer": given, "seconds": persona.seconds()}
                reply = self._post(client, "answer", body, token)
                self.on_answer()
        return True

    def _post(self, client: httpx.Client, action: str, body: dict[str, Any], token: str = "") -> Any:
        """The reply, or None if there is no more work. Like the page, it sends again until it is heard."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        deadline = time.monotonic() + PATIENCE
        while not self.stopped.is_set():
            try:
                response = client.post(f"{self.url}/api/{action}/", json=body, headers=headers)
            except httpx.TransportError as error:
                trouble = str(error)
            else:
                if response.is_success:
                    return response.json()
                if response.status_code == httpx.codes.CONFLICT and action != "answer":
                    return None
                trouble = f"HTTP {response.status_code}"
                if not response.is_server_error:
                    raise InputError(f"The server refused to {action} ({trouble}): {response.text[:200]}")
            if time.monotonic() > deadline:
                raise InputError(f"{self.url} has not answered for {PATIENCE} seconds: {trouble}.")
            self.stopped.wait(0.3)
        return None
