from django.db import models


class Import(models.Model):
    """One file's judgments. They are only ever read or replaced whole, so they are one value."""

    name = models.CharField(max_length=100, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    digest = models.CharField(max_length=64)
    facts = models.JSONField()
    """The measures with their scales, counts, and what was left out."""
    judgments = models.JSONField()
    """Workers are pseudonyms here, and their ids are nowhere."""

    def __str__(self) -> str:
        return self.name
