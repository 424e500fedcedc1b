from django.urls import path

from evalsite.console.modelling import generating, jobs, scores, speakers, training

urlpatterns = [
    path("jobs/", jobs.listing, name="jobs"),
    path("jobs/<int:key>/", jobs.page, name="job"),
    path("jobs/<int:key>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<int:key>/retry/", jobs.retry, name="retry-job"),
    path("models/", speakers.listing, name="models"),
    path("models/train/", training.train, name="train"),
    path("models/rules/", generating.by_rule, name="generate-by-rule"),
    path("models/<int:key>/", speakers.page, name="model"),
    path("models/<int:key>/fine-tune/", training.train, name="fine-tune"),
    path("models/<int:key>/generate/", generating.by_model, name="generate"),
    path("datasets/<int:key>/scores/", scores.page, name="scores"),
    path("datasets/<int:key>/scores/<slug:part>.<slug:format>", scores.file, name="scores-file"),
]
