"""Letting only researchers upload more than fits in memory."""

from typing import Any

from django.core.files.uploadhandler import StopUpload, TemporaryFileUploadHandler

from evalsite.console.accounts.roles import RESEARCHER, role_of
from evalsite.jobs.transfers import room


class ResearchersToDisk(TemporaryFileUploadHandler):
    """Stores only researchers' files. Django reads a form for its CSRF token before any view can refuse."""

    welcome: bool | None = None

    def new_file(self, *arguments: Any, **options: Any) -> None:
        request: Any = self.request
        if self.welcome is None:
            self.welcome = (
                role_of(request.user) == RESEARCHER and int(request.META["CONTENT_LENGTH"]) <= room()
            )
        if not self.welcome:
            raise StopUpload(connection_reset=True)
        super().new_file(*arguments, **options)
