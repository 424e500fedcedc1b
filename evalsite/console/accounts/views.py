"""The pages for signing in, passwords, people and the log of actions."""

from contextlib import suppress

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
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from evalsite.audit.log import record
from evalsite.audit.models import Action
from evalsite.console.accounts import attempts, signin
from evalsite.console.accounts.roles import ANALYST, RESEARCHER, analysts_may_post, researchers_only
from evalsite.console.pages import Form, errors_shown, paged
from evalsite.errors import InputError
from evalsite.storage.database import writing


def _too_many(request: HttpRequest) -> HttpResponse:
    response = render(request, "console/too_many.html", {"minutes": attempts.MINUTES}, status=429)
    response["Retry-After"] = str(60 * attempts.MINUTES)
    return response


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        """Take the name in any case."""
        typed: str = self.cleaned_data["username"]
        with suppress(InputError):
            if user := signin.find_user(typed):
                return user.username
        return typed


class SignIn(LoginView):
    form_class = SignInForm

    def post(self, request: HttpRequest, *_: object, **__: object) -> HttpResponse:
        form = self.get_form()
        form.label_suffix = ""
        # As the form will read it, or each spacing, case and look-alike letter would get its own allowance.
        username = AuthenticationForm.base_fields["username"].to_python(request.POST.get("username")) or ""
        if (attempt := attempts.begin(request, f"name:{signin.folded(username)}")) is None:
            return _too_many(request)
        if not form.is_valid():
            return self.form_invalid(form)
        attempts.succeeded(attempt)
        return self.form_valid(form)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def follow_signin_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    """Show a button that signs in. Opening the link spends nothing, since chat programs open it too."""
    if (attempt := attempts.begin(request, f"id:{user_id}")) is None:
        return _too_many(request)
    with writing():
        if user := signin.user_of_link(user_id, token):
            attempts.succeeded(attempt)
            if request.method == "POST":
                return _sign_in_by_link(request, user)
    if user:
        return render(request, "console/signin_link.html", {"person": user})
    if request.user.is_authenticated:
        return redirect("studies")
    return render(request, "console/spent_link.html", status=403)


def _sign_in_by_link(request: HttpRequest, user: User) -> HttpResponse:
    """Sign in, and ask for a password if the site is shared, since not everybody there has a shell."""
    login(request, user)
    record("", "Signed in with a link.", user.username)
    is_shared = User.objects.filter(is_active=True).count() > 1
    return redirect("password" if is_shared and not user.has_usable_password() else "studies")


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
    return render(request, "console/password.html", {"form": form, "has_none": kind is SetPasswordForm})


class InviteForm(Form):
    username = forms.CharField(max_length=150, help_text="A new name, or one from the list.")
    role = forms.ChoiceField(
        choices=[(ANALYST, "Analyst: reads and exports"), (RESEARCHER, "Researcher: also changes and spends")]
    )


@researchers_only
def people(request: HttpRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with errors_shown(form, "username"):
            if signin.find_user(form.cleaned_data["username"]) == request.user:
                raise InputError("You cannot change your own role.")
            person, link = signin.invite(**form.cleaned_data)
            if link is None:
                messages.success(
                    request,
                    f"{person.username} has the role {form.cleaned_data['role']}. "
                    "If they cannot sign in, press New link beside their name.",
                )
            return _people_page(request, InviteForm(), person, link)
    return _people_page(request, form)


def _people_page(
    request: HttpRequest, form: InviteForm, invited: User | None = None, link: str | None = None
) -> HttpResponse:
    users = User.objects.filter(is_active=True).prefetch_related("groups").order_by("username")
    rows = [
        (user, user.is_superuser or any(g.name == RESEARCHER for g in user.groups.all())) for user in users
    ]
    context = {"form": form, "invited": invited, "link": link, "rows": rows}
    return render(request, "console/people.html", context)


def _colleague(request: HttpRequest, user_id: int) -> User:
    return get_object_or_404(User.objects.exclude(username=request.user.get_username()), pk=user_id)


@require_POST
def new_link(request: HttpRequest, user_id: int) -> HttpResponse:
    user = _colleague(request, user_id)
    if not user.is_active:
        messages.error(request, f"{user.username}'s access was removed. To restore it, invite them again.")
        return redirect("people")
    return _people_page(request, InviteForm(), user, signin.replacement_link(user))


@require_POST
def remove(request: HttpRequest, user_id: int) -> HttpResponse:
    user = _colleague(request, user_id)
    signin.remove_access(user)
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
