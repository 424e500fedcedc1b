"""Judgments that were collected elsewhere."""

from typing import Self

from django.db import models

from evalsite.crowd.models import Reported


class Import(Reported):
    """One file's judgments. They are only ever read or replaced whole, so they are one value."""

    noun, described_as, report_route = "import", "set of imported judgments", "import-report"
    design = {}

    digest = models.CharField(max_length=64)
    facts = models.JSONField()
    """The measures with their scales, counts, and what was left out."""
    judgments = models.JSONField()
    """Workers are pseudonyms here, and their ids are nowhere."""

    @classmethod
    def with_reports(cls) -> models.QuerySet[Self]:
        return cls.objects.defer("judgments")
