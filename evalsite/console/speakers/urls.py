from django.urls import path

from evalsite.console.speakers.views import generate, jobs, scores, train, trained_models

urlpatterns = [
    path("jobs/", jobs.listing, name="jobs"),
    path("jobs/<int:key>/", jobs.page, name="job"),
    path("jobs/<int:key>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<int:key>/retry/", jobs.retry, name="retry-job"),
    path("models/", trained_models.listing, name="models"),
    path("models/train/", train.train, name="train"),
    path("models/rules/", generate.page, name="generate-by-rule"),
    path("models/with/<slug:family>/", generate.page, name="generate-with"),
    path("models/<int:key>/", trained_models.page, name="model"),
    path("models/<int:key>/fine-tune/", train.train, name="fine-tune"),
    path("models/<int:key>/generate/", generate.page, name="generate"),
    path("datasets/<int:key>/scores/", scores.page, name="scores"),
    path("datasets/<int:key>/scores/<slug:part>.<slug:format>", scores.file, name="scores-file"),
]
