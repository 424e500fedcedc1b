from django.urls import path

from evalsite.crowd.views import join_page
from evalsite.studies import api
from evalsite.studies.models import Study

urlpatterns = [
    path("s/<str:key>/", join_page, {"model": Study}),
    path("s/<str:key>", join_page, {"model": Study}, name="worker-page"),
    path("api/join/", api.join),
    path("api/step/", api.step),
    path("api/answer/", api.answer),
    path("api/more/", api.more),
    path("api/picture/<slug:key>", api.picture, name="picture"),
]
