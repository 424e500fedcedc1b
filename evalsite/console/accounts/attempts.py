"""Limiting how fast passwords and sign-in links can be guessed."""

from datetime import timedelta

from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evalsite.console.models import SignInAttempt
from evalsite.storage.database import writing

MINUTES = 15
FROM_ONE_PLACE, FOR_ONE_ADDRESS, FOR_ONE_NAME = 5, 30, 50
"""The first is low. The others are high, so that a stranger or a colleague cannot easily lock someone out."""


def begin(request: HttpRequest, username: str) -> SignInAttempt | None:
    """Count an attempt before it is judged, so that many at once gain nothing. None means too many."""
    address, name = (
        salted_hmac("sign-in", text).hexdigest() for text in (request.META.get("REMOTE_ADDR", ""), username)
    )
    limits = [
        (Q(address=address, username=name), FROM_ONE_PLACE),
        (Q(address=address), FOR_ONE_ADDRESS),
        (Q(username=name), FOR_ONE_NAME),
    ]
    with writing():
        SignInAttempt.objects.filter(at__lt=timezone.now() - timedelta(minutes=MINUTES)).delete()
        if any(SignInAttempt.objects.filter(which).count() >= most for which, most in limits):
            return None
        return SignInAttempt.objects.create(address=address, username=name, at=timezone.now())


def succeeded(attempt: SignInAttempt) -> None:
    with writing():
        SignInAttempt.objects.filter(address=attempt.address, username=attempt.username).delete()
