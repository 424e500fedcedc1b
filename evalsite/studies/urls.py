from django.urls import path

from evalsite.studies import api, views

urlpatterns = [
    path("s/<str:key>/", views.worker_page),
    path("s/<str:key>", views.worker_page, name="worker-page"),
    path("api/join/", api.join),
    path("api/step/", api.step),
    path("api/answer/", api.answer),
    path("api/more/", api.more),
    path("api/picture/<slug:key>", views.picture, name="picture"),
]
