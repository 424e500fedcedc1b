from urllib.parse import parse_qsl, urlsplit

import pytest

from marketplace.errors import Refused
from mturk.questions import external_question

TERMS = {"Title": "Pick", "Description": "Pick it", "Reward": "1.00", "AssignmentDurationInSeconds": 600}


def make_hit(api, places=1, terms=None, **more):
    kind = api.call("CreateHITType", **TERMS | (terms or {}))["HITTypeId"]
    usual = {"LifetimeInSeconds": 3600, "Question": external_question("https://site.test/t?a=1&b=2")}
    made = api.call("CreateHITWithHITType", HITTypeId=kind, MaxAssignments=places, **usual | more)
    return made["HIT"]["HITId"]


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def hand_in(standin, worker, assignment):
    standin.submit(worker, f"{standin.url}/mturk/externalSubmit", {"assignmentId": assignment, "code": "<&>"})


def do_work(standin, worker):
    assignment = query_of(standin.accept(worker))["assignmentId"]
    hand_in(standin, worker, assignment)
    return assignment


def refusal(call, *arguments, **parameters):
    with pytest.raises(Refused) as caught:
        call(*arguments, **parameters)
    return caught.value


def fail_once(standin, operation, fault):
    faults = [fault]
    standin.faults = lambda name: faults.pop() if name == operation and faults else None
