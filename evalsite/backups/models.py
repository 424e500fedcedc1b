from django.db import models


class Hold(models.Model):
    """While there is one, the ledger may be behind a crowd service, and so nothing is asked of it."""

    posting = models.PositiveBigIntegerField(null=True, blank=True, help_text="Empty: all, and new ones.")
    taken_at = models.DateTimeField(help_text="When the backup was taken.")
    restored_at = models.DateTimeField()


class KeyMark(models.Model):
    """The one row that tells which secret key the site signs with."""

    digest = models.CharField(max_length=64)
