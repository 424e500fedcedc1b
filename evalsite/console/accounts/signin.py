"""Accounts and their sign-in links, so that nobody needs a password on their own machine."""

from django.contrib.auth.models import Group, User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse

from evalsite.audit.log import record
from evalsite.console.accounts.roles import RESEARCHER, ROLES, role_of, set_role
from evalsite.errors import InputError
from evalsite.server.site import site_url
from evalsite.storage.database import writing


class SignInTokens(PasswordResetTokenGenerator):
    """Django's reset tokens expire, and stop working at the user's next sign-in or change of password."""

    key_salt = "refstudy.signin"


def folded(username: str) -> str:
    """Give the form in which two spellings of one name are equal."""
    return User.normalize_username(username).casefold()


def find_user(username: str) -> User | None:
    """Find the account of this name, in any case. Earlier releases could store one for each case."""
    # Compared here, because SQLite knows the cases of English letters only.
    names = [
        name for name in User.objects.values_list("username", flat=True) if folded(name) == folded(username)
    ]
    if username in names:
        names = [username]
    if len(names) > 1:
        raise InputError(f"There are accounts named {' and '.join(sorted(names))}. Type one of them exactly.")
    return User.objects.get(username=names[0]) if names else None


def signin_link(username: str, role: str | None = None) -> str:
    """Make a link that works once. An unknown user is made, with no password, by default as a researcher."""
    with writing():
        _lock_accounts()
        known = find_user(username)
        user = known or _new_user(username)
        if not user.is_active and not role:
            raise InputError(f"{user.username}'s access was removed. To restore it, give a --role.")
        is_first = not User.objects.filter(groups__name=RESEARCHER, is_active=True).exists()
        if role is None and (not known or (is_first and not user.groups.filter(name__in=ROLES).exists())):
            role = RESEARCHER
        if role:
            _give_access(user, role)
        return _link_for(user)


def invite(username: str, role: str) -> tuple[User, str | None]:
    """Give somebody a role, and a link if they have no password. A colleague's change of role needs none."""
    with writing():
        _lock_accounts()
        user = find_user(username) or _new_user(username)
        only_changes_role = user.is_active and user.last_login and role_of(user) != role
        _give_access(user, role)
        return user, None if only_changes_role or user.has_usable_password() else replacement_link(user)


def replacement_link(user: User) -> str:
    """Make a link that replaces the user's password, sessions and earlier links.

    So whoever got hold of one of those is shut out, and nobody can act in a colleague's name unnoticed.
    """
    with writing():
        if user.has_usable_password():
            record("", f"Cleared the password of {user.username}.")
        user.set_unusable_password()
        user.save(update_fields=["password"])
        return _link_for(user)


def remove_access(user: User) -> None:
    with writing():
        user.is_active = False
        user.set_unusable_password()
        user.save()
        record("", f"Removed the access of {user.username}.")


def user_of_link(user_id: int, token: str) -> User | None:
    """Find whom a valid link signs in. The row stays locked, so that two cannot spend it at once."""
    with writing():
        user = User.objects.select_for_update().filter(pk=user_id, is_active=True).first()
    return user if SignInTokens().check_token(user, token) else None


def _lock_accounts() -> None:
    """Make others wait who would add an account, since the database takes "ANA" and "ana" for two names."""
    Group.objects.select_for_update().get_or_create(name=RESEARCHER)


def _new_user(username: str) -> User:
    user = User(username=username)
    user.set_unusable_password()
    try:
        with transaction.atomic():
            user.full_clean()
            user.save()
    except (ValidationError, IntegrityError) as error:
        # Web processes that start together each ask for the first researcher.
        if made := find_user(username):
            return made
        raise InputError(" ".join(getattr(error, "messages", ["That name is taken."]))) from error
    return user


def _give_access(user: User, role: str) -> None:
    if not user.is_active:
        user.is_active = True
        user.save(update_fields=["is_active"])
        record("", f"Restored the access of {user.username}.")
    set_role(user, role)


def _link_for(user: User) -> str:
    record("", f"Made a sign-in link for {user.username}.")
    return site_url() + reverse("signin-link", args=[user.pk, SignInTokens().make_token(user)])
