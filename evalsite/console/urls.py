from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from evalsite.console import results, views

urlpatterns = [
    path("", views.studies, name="studies"),
    path("studies/<str:name>/report/", results.page, name="report"),
    path("studies/<str:name>/report/<slug:part>.<slug:format>", results.file, name="report-file"),
    path("games/<str:name>/report/", results.game_page, name="game-report"),
    path("games/<str:name>/report/<slug:part>.<slug:format>", results.game_file, name="game-report-file"),
    path("accounts/login/", LoginView.as_view(), name="login"),
    path("accounts/logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("accounts/link/<int:user_id>/<str:token>", views.follow_signin_link, name="signin-link"),
]
