"""The demo's background work: a small speaker, and the sweep of decoders over it."""

from evalsite.demo.corpus import SPLIT
from evalsite.demo.studies import DATASET
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.speakers.trained import TrainedSpeaker
from evalsite.jobs.submit import submit
from evalsite.jobs.submit_generation import generation_job
from evalsite.jobs.submit_training import ask_training
from evalsite.storage.database import writing

MODEL = "demo-lstm"
SETTINGS = {"arch": "lstm", "features": "pixels"}


def queue_training() -> None:
    """Queue a small speaker and the sweep of decoders. A later start leaves even cancelled jobs alone."""
    with writing():
        if not Job.objects.filter(model__dataset__name=DATASET, model__name=MODEL).exists():
            model = TrainedModel.objects.get(jobs=ask_training(DATASET, MODEL, SETTINGS, queue=True))
            submit(generation_job(TrainedSpeaker(model), DATASET, SPLIT, "lstm", sweep=True, queue=True))
