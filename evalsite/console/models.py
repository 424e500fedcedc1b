"""The console's one table, which limits attempts to sign in."""

from django.db import models


class SignInAttempt(models.Model):
    """An attempt that has not succeeded, kept only while it matters. Address and name are keyed hashes."""

    address = models.CharField(max_length=64, db_index=True)
    username = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(db_index=True)
