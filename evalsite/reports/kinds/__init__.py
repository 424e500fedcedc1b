"""How each of a study, a game and an import is reported and exported."""

from typing import Any

from django.utils.module_loading import import_string

from evalsite.crowd.models import Reported
from evalsite.reports.kinds.base import Reporter

REPORTERS = {
    "study": "evalsite.reports.kinds.study.StudyReporter",
    "game": "evalsite.reports.kinds.game.GameReporter",
    "import": "evalsite.reports.kinds.imported.ImportReporter",
}


def reporter_of(subject: Reported) -> Reporter[Any, Any]:
    reporter: Reporter[Any, Any] = import_string(REPORTERS[subject.noun])(subject)
    return reporter
