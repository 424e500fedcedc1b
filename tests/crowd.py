"""Studies on the sample dataset, and workers who go through the real API in this process."""

import json

from django.test import Client

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.outputs import import_outputs
from evalsite.crowd import lifecycle
from evalsite.studies.models import Trial
from evalsite.studies.study_file import parse_design
from tests import samples

RATINGS = {"grammaticality": 4, "main_aspects": 2, "correctness": 5, "naturalness": 1}


def import_blocks(folder, pictures=12, splits=("testA",)):
    """Two systems that never write what the other or a person wrote."""
    import_dataset("blocks", samples.write_unc(folder, pictures, splits))
    for system, wording in (("alpha", "that {} thing"), ("beta", "something {}")):
        rows = [(ref, wording.format(samples.colour_of(ref))) for ref in range(2 * pictures)]
        add_system(folder, system, rows)


def add_system(folder, name, rows, **options):
    import_outputs("blocks", name, samples.write_outputs(folder / "outputs.json", rows), **options)


def add_sets(folder, name, wordings, pictures=12):
    """A system that says each of `wordings` of every block, with its colour in place of {}."""
    add_system(folder, name, samples.set_rows(wordings, pictures))


def design(**keys):
    given = {"name": "pilot", "task": "locate", "dataset": "blocks", "splits": ["testA"]}
    return parse_design(given | {"systems": ["alpha", "beta"], "targets": 4} | keys)


def opened(**keys):
    plan = lifecycle.save_draft(design(**keys))
    return lifecycle.open_subject(plan.design.name)


def post(action, body, token=""):
    headers = {"Authorization": f"Bearer {token}"}
    return Client().post(f"/api/{action}/", json.dumps(body), "application/json", headers=headers)


def knock(study, **more):
    return post("join", {"key": study.key, "consent": True} | more)


class Participant:
    def __init__(self, study, **more):
        reply = knock(study, **more)
        assert reply.status_code == 200, reply.json()
        self.token, self.step = reply.json()["token"], reply.json()["step"]

    @property
    def stimulus(self):
        return Trial.objects.get(key=self.step["id"].split(".")[0]).stimulus

    def send(self, answer, **more):
        reply = post("answer", {"step": self.step["id"], "answer": answer} | more, self.token)
        if reply.status_code == 200:
            self.step = reply.json()["step"]
        return reply

    def refresh(self):
        self.step = (
            Client().get("/api/step/", headers={"Authorization": f"Bearer {self.token}"}).json()["step"]
        )
        return self.step

    def judge(self, box="target", ratings=RATINGS):
        assert self.send({"box": self.stimulus.target.box if box == "target" else box}).status_code == 200
        if self.step["kind"] == "rate":
            assert self.send({"ratings": ratings}).status_code == 200

    def judge_set(self, is_unambiguous=bool, diversity=3):
        verdicts = [is_unambiguous(text) for text in self.step["texts"]]
        assert self.send({"unambiguous": verdicts, "diversity": diversity}).status_code == 200

    def finish(self, act=judge):
        while self.step["kind"] != "done":
            act(self)
        return self


def fill(study, act=Participant.judge):
    """Send in workers one by one until the study is full. Returns how many it took."""
    count = 0
    while study.slots.filter(trial=None).exists():
        Participant(study).finish(act)
        count += 1
    return count
