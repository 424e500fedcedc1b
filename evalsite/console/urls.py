"""The console's addresses. Each area has a `urls.py` of its own."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from evalsite.console import manage, views
from evalsite.console.accounts import views as accounts
from evalsite.console.results.views import attributes, report
from evalsite.console.subgroups import views as subgroups
from evalsite.game.models import Game
from evalsite.judgments.models import Import
from evalsite.studies.models import Study

PARTS = (
    *("data", "speakers", "experiments", "drafts", "planner"),
    *("studies", "results", "imports", "replication"),
)

urlpatterns = [
    path("", views.studies, name="studies"),
    path("accounts/login/", accounts.SignIn.as_view(), name="login"),
    path("accounts/logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("accounts/link/<int:user_id>/<str:token>", accounts.follow_signin_link, name="signin-link"),
    path("accounts/password/", accounts.password, name="password"),
    path("people/", accounts.people, name="people"),
    path("people/<int:user_id>/link/", accounts.new_link, name="new-link"),
    path("people/<int:user_id>/remove/", accounts.remove, name="remove-person"),
    path("log/", accounts.log, name="log"),
    path("datasets/<int:key>/manage/", manage.dataset, name="manage-dataset"),
    path("systems/<int:key>/manage/", manage.system, name="manage-system"),
    path("models/<int:key>/manage/", manage.model, name="manage-model"),
    path("experiments/<int:key>/manage/", manage.experiment, name="manage-experiment"),
    path("studies/<str:name>/manage/", manage.study, name="manage-study"),
    *(path("", include(f"evalsite.console.{part}.urls")) for part in PARTS),
]
for folder, model in (("studies", Study), ("games", Game), ("judgments", Import)):
    start, route, of = f"{folder}/<str:name>/report/", model.report_route, {"model": model}
    urlpatterns += [
        path(start, report.page, of, name=route),
        path(f"{start}<slug:part>.<slug:format>", report.file, of, name=f"{route}-file"),
        path(f"{start}by/", subgroups.page, of, name=f"{route}-by"),
        path(f"{start}by/<slug:part>.<slug:format>", subgroups.file, of, name=f"{route}-by-file"),
    ]
for kind in ("dataset", "game"):
    start, given = f"{kind}s/<path:name>/analysis/", {"kind": kind}
    urlpatterns += [
        path(start, attributes.page, given, name=f"{kind}-analysis"),
        path(f"{start}<slug:part>.<slug:format>", attributes.file, given, name=f"{kind}-analysis-file"),
    ]
