"""Sign-in links, so that nobody needs a password on their own machine."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse

from evalsite.audit.log import record
from evalsite.console.roles import RESEARCHER, ROLES, set_role
from evalsite.database import writing
from evalsite.errors import InputError
from evalsite.server import site_url


class SignInTokens(PasswordResetTokenGenerator):
    """Django's reset tokens expire, and stop working at the user's next sign-in."""

    key_salt = "refstudy.signin"


def signin_link(username: str, role: str | None = None) -> str:
    """A link that works once. An unknown user is made, with no password, and by default as a researcher."""
    with writing():
        user = User.objects.filter(username=username).first()
        is_new = user is None
        if user is None:
            user = _new_user(username)
        elif not user.is_active and role:
            user.is_active = True
            user.save()
        elif not user.is_active:
            raise InputError(f"{username}'s access was removed. To restore it, give a --role.")
        is_first = not User.objects.filter(groups__name=RESEARCHER, is_active=True).exists()
        if role is None and (is_new or (is_first and not user.groups.filter(name__in=ROLES).exists())):
            role = RESEARCHER
        if role:
            set_role(user, role)
        record("", f"Made a sign-in link for {username}.")
    return site_url() + reverse("signin-link", args=[user.pk, SignInTokens().make_token(user)])


def _new_user(username: str) -> User:
    user = User(username=username)
    user.set_unusable_password()
    try:
        with transaction.atomic():
            user.full_clean()
            user.save()
    except (ValidationError, IntegrityError) as error:
        # Web processes that start together each ask for the first researcher.
        if made := User.objects.filter(username=username).first():
            return made
        raise InputError(" ".join(getattr(error, "messages", ["That name is taken."]))) from error
    return user


def change_role(username: str, role: str) -> None:
    with writing():
        User.objects.filter(username=username).update(is_active=True)
        set_role(User.objects.get(username=username), role)


def user_of_link(user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if SignInTokens().check_token(user, token) else None
