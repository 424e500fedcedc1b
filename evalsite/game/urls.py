from django.urls import path

from evalsite.crowd.views import join_page
from evalsite.game import views
from evalsite.game.models import Game

urlpatterns = [
    path("g/<str:key>/", join_page, {"model": Game}),
    path("g/<str:key>", join_page, {"model": Game}, name="game-page"),
    path("api/game/join/", views.join),
    path("api/game/picture/<slug:key>", views.picture, name="game-picture"),
]
