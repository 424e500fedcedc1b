from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from evalsite.console import analyses, results, views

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
for kind in ("dataset", "game"):
    start, given = f"{kind}s/<str:name>/analysis/", {"kind": kind}
    urlpatterns += [
        path(start, analyses.page, given, name=f"{kind}-analysis"),
        path(f"{start}<slug:part>.<slug:format>", analyses.file, given, name=f"{kind}-analysis-file"),
    ]
