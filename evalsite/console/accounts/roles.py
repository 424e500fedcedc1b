"""Researchers change things and spend. Everybody else who can sign in is an analyst, and only reads."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from evalsite.audit.log import acting_as, record, set_actor
from evalsite.errors import InputError
from evalsite.server.middleware.headers import POLICY

View = TypeVar("View", bound=Callable[..., Any])

RESEARCHER, ANALYST = ROLES = ("researcher", "analyst")


def role_of(user: Any) -> str:
    return RESEARCHER if user.is_superuser or user.groups.filter(name=RESEARCHER).exists() else ANALYST


def set_role(user: User, role: str) -> None:
    if user.is_superuser and role != RESEARCHER:
        raise InputError(f"{user.username} is a superuser, and so always a researcher.")
    if not user.groups.filter(name=role).exists():
        user.groups.remove(*user.groups.filter(name__in=ROLES))
        user.groups.add(Group.objects.get_or_create(name=role)[0])
        record("", f"Gave {user.username} the role {role}.")


def is_researcher(request: HttpRequest) -> bool:
    return bool(getattr(request, "role", None) == RESEARCHER)


def researchers_only(view: View) -> View:
    """Mark a page that analysts may not even see. Only researchers may post in any case."""
    vars(view)["access"] = RESEARCHER
    return view


def analysts_may_post(view: View) -> View:
    vars(view)["access"] = ANALYST
    return view


def context(request: HttpRequest) -> dict[str, bool]:
    return {"is_researcher": is_researcher(request)}


class RoleMiddleware:
    """Checks the user's role on private pages. It follows LoginRequiredMiddleware, so there is a user."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with acting_as(""):
            response = self.get_response(request)
        if hasattr(request, "role"):
            response.headers.setdefault("Content-Security-Policy", POLICY)
            if "Cache-Control" not in response.headers:
                add_never_cache_headers(response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if not getattr(view, "login_required", True):
            return None
        vars(request)["role"] = role_of(request.user)
        set_actor(request.user.get_username())
        needed = getattr(view, "access", ANALYST if request.method in ("GET", "HEAD") else RESEARCHER)
        if needed == RESEARCHER and not is_researcher(request):
            return render(request, "console/read_only.html", status=403)
        return None
