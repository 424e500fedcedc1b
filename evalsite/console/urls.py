from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from evalsite.console import pictures, views
from evalsite.console.accounts import views as accounts
from evalsite.console.results.views import attributes, report

PARTS = ("data", "speakers", "drafts", "planner", "studies", "results", "imports")

urlpatterns = [
    path("", views.studies, name="studies"),
    path("studies/<str:name>/report/", report.page, name="report"),
    path("studies/<str:name>/report/<slug:part>.<slug:format>", report.file, name="report-file"),
    path("games/<str:name>/report/", report.game_page, name="game-report"),
    path("games/<str:name>/report/<slug:part>.<slug:format>", report.game_file, name="game-report-file"),
    path("accounts/login/", accounts.SignIn.as_view(), name="login"),
    path("accounts/logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("accounts/link/<int:user_id>/<str:token>", accounts.follow_signin_link, name="signin-link"),
    path("accounts/password/", accounts.password, name="password"),
    path("people/", accounts.people, name="people"),
    path("people/<int:user_id>/link/", accounts.new_link, name="new-link"),
    path("people/<int:user_id>/remove/", accounts.remove, name="remove-person"),
    path("pictures/<int:key>.jpg", pictures.picture, name="dataset-picture"),
    path("log/", accounts.log, name="log"),
    *(path("", include(f"evalsite.console.{part}.urls")) for part in PARTS),
]
for kind in ("dataset", "game"):
    start, given = f"{kind}s/<path:name>/analysis/", {"kind": kind}
    urlpatterns += [
        path(start, attributes.page, given, name=f"{kind}-analysis"),
        path(f"{start}<slug:part>.<slug:format>", attributes.file, given, name=f"{kind}-analysis-file"),
    ]
