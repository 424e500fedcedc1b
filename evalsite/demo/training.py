"""The demo's background work: a small speaker, and the sweep of decoders over it."""

from evalsite.demo.sets import SPLIT
from evalsite.demo.studies import DATASET
from evalsite.jobs.models import Job
from evalsite.jobs.submit_generation import ask_generation
from evalsite.jobs.submit_training import ask_training
from evalsite.storage.database import writing

MODEL = "demo-lstm"
SETTINGS = {"arch": "lstm", "features": "pixels"}


def queue_training() -> None:
    """Once: a later start leaves the jobs as they are, cancelled ones too."""
    with writing():
        if not Job.objects.filter(speaker__dataset__name=DATASET, speaker__name=MODEL).exists():
            ask_training(DATASET, MODEL, SETTINGS, queue=True)
            ask_generation(DATASET, MODEL, SPLIT, "lstm", decoder=None, queue=True)
