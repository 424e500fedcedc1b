from django.urls import path

from evalsite.console.modelling import jobs

urlpatterns = [
    path("jobs/", jobs.listing, name="jobs"),
    path("jobs/<int:key>/", jobs.page, name="job"),
    path("jobs/<int:key>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<int:key>/retry/", jobs.retry, name="retry-job"),
]
