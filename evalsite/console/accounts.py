"""Signing in, and who may."""

from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST, require_safe

from evalsite.audit.log import record
from evalsite.audit.models import Action
from evalsite.console import attempts
from evalsite.console.pages import Form, errors_shown, paged
from evalsite.console.roles import ANALYST, RESEARCHER, analysts_may_post, researchers_only
from evalsite.console.signin import change_role, signin_link, user_of_link
from evalsite.database import writing


def _too_many(request: HttpRequest) -> HttpResponse:
    response = render(request, "console/too_many.html", {"minutes": attempts.MINUTES}, status=429)
    response["Retry-After"] = str(60 * attempts.MINUTES)
    return response


class SignIn(LoginView):
    def post(self, request: HttpRequest, *_: object, **__: object) -> HttpResponse:
        form = self.get_form()
        form.label_suffix = ""
        # As the form will read it, or spaces and look-alike letters would each get their own allowance.
        username = AuthenticationForm.base_fields["username"].to_python(request.POST.get("username")) or ""
        if (attempt := attempts.begin(request, f"name:{username}")) is None:
            return _too_many(request)
        if not form.is_valid():
            return self.form_invalid(form)
        attempts.succeeded(attempt)
        return self.form_valid(form)


@login_not_required
@require_GET
@never_cache
def follow_signin_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    if (attempt := attempts.begin(request, f"id:{user_id}")) is None:
        return _too_many(request)
    if user := user_of_link(user_id, token):
        attempts.succeeded(attempt)
        login(request, user)
    elif not request.user.is_authenticated:
        return render(request, "console/spent_link.html", status=403)
    return redirect("studies")


@analysts_may_post
def password(request: HttpRequest) -> HttpResponse:
    user = get_object_or_404(User, pk=request.user.pk)
    kind = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = kind(user, request.POST or None, label_suffix="")
    form.fields["new_password1"].help_text = "At least 10 characters."
    if form.is_valid():
        with writing():
            update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("studies")
    return render(request, "console/password.html", {"form": form})


class InviteForm(Form):
    username = forms.CharField(max_length=150, help_text="A new name, or one from the list.")
    role = forms.ChoiceField(
        choices=[(ANALYST, "Analyst: reads and exports"), (RESEARCHER, "Researcher: also changes and spends")]
    )


@researchers_only
def people(request: HttpRequest) -> HttpResponse:
    form, link = InviteForm(request.POST or None), None
    if form.is_valid():
        if form.cleaned_data["username"] == request.user.get_username():
            form.add_error("username", "You cannot change your own role.")
        else:
            known = (
                User.objects.filter(username=form.cleaned_data["username"]).exclude(last_login=None).exists()
            )
            with errors_shown(form, "username"):
                # A link for somebody who has signed in would let one researcher act in another's name.
                link = (change_role if known else signin_link)(**form.cleaned_data)
            if known and not form.errors:
                messages.success(
                    request, "The role is set. If they have no password, `refstudy signin` gives them a link."
                )
    users = User.objects.filter(is_active=True).prefetch_related("groups").order_by("username")
    rows = [
        (user, user.is_superuser or any(g.name == RESEARCHER for g in user.groups.all())) for user in users
    ]
    return render(request, "console/people.html", {"form": form, "link": link, "rows": rows})


@require_POST
def remove(request: HttpRequest, user_id: int) -> HttpResponse:
    user = get_object_or_404(User.objects.exclude(username=request.user.get_username()), pk=user_id)
    with writing():
        user.is_active = False
        user.set_unusable_password()
        user.save()
        record("", f"Removed the access of {user.username}.")
    messages.success(request, f"{user.username} can no longer sign in.")
    return redirect("people")


@researchers_only
@require_safe
def log(request: HttpRequest) -> HttpResponse:
    subject = request.GET.get("of", "").replace("\0", "")
    actions = Action.objects.filter(subject=subject) if subject else Action.objects.all()
    return render(
        request, "console/log.html", {"page": paged(request, actions.order_by("-id"), 100), "of": subject}
    )
