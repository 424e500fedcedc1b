from django.db import models


class SignInAttempt(models.Model):
    """One that has not succeeded. Both columns are keyed hashes, and a row is kept only while it matters."""

    address = models.CharField(max_length=64, db_index=True)
    username = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(db_index=True)
