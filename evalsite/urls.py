from django.urls import include, path

urlpatterns = [
    path("", include("evalsite.studies.urls")),
    path("", include("evalsite.game.urls")),
    path("", include("evalsite.recruiting.urls")),
    path("", include("evalsite.console.urls")),
]
