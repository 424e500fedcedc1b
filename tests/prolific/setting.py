from prolific.standin.account import PROJECT

REASON = (
    "Every one of your answers was given in under a second, and all five of the hidden checks were failed."
)


class Clock:
    now = 1_800_000_000

    def __call__(self):
        return self.now

    def pass_minutes(self, minutes):
        self.now += 60 * minutes


def code(text="DONE", action="MANUALLY_REVIEW"):
    return {"code": text, "code_type": "COMPLETED", "actions": [{"action": action}]}


def draft(**changes):
    return {
        "name": "Find the object",
        "description": "<p>Draw a box.</p>",
        "external_study_url": "http://127.0.0.1/task?s={{%SESSION_ID%}}",
        "prolific_id_option": "url_parameters",
        "total_available_places": 2,
        "estimated_completion_time": 9,
        "reward": 300,
        "completion_codes": [code()],
        "project": PROJECT,
    } | changes


def published(api, **changes):
    study = api.create_draft(draft(**changes)).id
    api.transition(study, "PUBLISH")
    return study


def started(standin, worker):
    """The submission's id, which ends the task's address."""
    return standin.accept(worker).rpartition("=")[2]


def finished(standin, worker, cc="DONE"):
    submission = started(standin, worker)
    standin.submit(worker, f"{standin.url}/submissions/complete", {"cc": cc})
    return submission


def fail(standin, operation, fault, times=1):
    left = [fault] * times
    standin.faults = lambda name: left.pop() if name == operation and left else None
