from django.urls import path

from evalsite.game import views

urlpatterns = [
    path("g/<str:key>/", views.game_page),
    path("g/<str:key>", views.game_page, name="game-page"),
    path("api/game/join/", views.join),
    path("api/game/picture/<slug:key>", views.picture, name="game-picture"),
]
