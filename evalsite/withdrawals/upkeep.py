"""When the home and the database are brought into step with each other's withdrawals.

That is before every command, after each withdrawal, and every few seconds while the site runs. Most homes
have nothing to do, so this module loads the code that does it only when there is.
"""

import logging
import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone
from filelock import FileLock

from evalsite.backups.contents import WITHDRAWALS
from evalsite.crowd.models import Member, Subject
from evalsite.crowd.subjects import kind_of, models_of
from evalsite.errors import InputError
from evalsite.storage.database import writing
from evalsite.storage.locks import Lock
from evalsite.studies.models import Withdrawal

LOOK_SECONDS = 5
WAIT_SECONDS = 5
"""For another process that is at the same work. After that, the next look does whatever it has left."""
OPENING = timedelta(minutes=1)
"""For this long after a study or a game was frozen, its systems are taken to be as they were drawn."""


def catch_up(**_: object) -> None:
    """Apply the withdrawals that the database lacks, and clear the files of what any has erased."""
    if not _has_withdrawals():
        return
    from evalsite.withdrawals import cleanup, records

    records.apply_missing(records.files_in(settings.HOME))
    records.complete_earlier_erasures()
    # The lock may be taken, or the disk full, and neither must keep the site from starting.
    with suppress(OSError), FileLock(settings.HOME / ".withdrawals-lock", timeout=WAIT_SECONDS):
        cleanup.clean_up()


def _has_withdrawals() -> bool:
    return (
        (settings.HOME / WITHDRAWALS).exists()
        or Withdrawal.objects.exists()
        or any(kind.objects.filter(erased=True).exists() for kind in models_of(Member))
    )


def try_to_catch_up(**_: object) -> None:
    """Catch up, and only log a failure, which must not undo or hide what has been committed."""
    try:
        catch_up()
    except (Error, InputError, OSError) as error:
        logging.getLogger(__name__).warning("Withdrawals could not be seen to: %s", error)


def erase_on_opening(subject: Subject, **_: object) -> None:
    """Erase the texts that were lost between the draw and the freezing, or while the study was closed."""
    has_losses = getattr(subject, "erasures", 0) or subject.dataset.erased_texts.exists()
    if subject.state != Subject.State.CLOSED and has_losses:
        from evalsite.corpus.withdrawal import Losses
        from evalsite.withdrawals import cleanup

        is_new = (frozen_at := subject.frozen_at) is not None and timezone.now() - frozen_at < OPENING
        with writing():
            Lock.NAMES.share()
            subject.refresh_from_db(fields=["labels"])
            losses = Losses(subject.dataset, just_drawn=is_new and subject.state == Subject.State.OPEN)
            has_erased = kind_of(subject).erase_texts(subject, losses)
        if has_erased:
            cleanup.start_over()
            try_to_catch_up()


def supervise_withdrawals() -> None:
    """For `serve`: finish the steps that had to wait, and see to withdrawals that other machines took."""

    def look() -> None:
        while True:
            time.sleep(LOOK_SECONDS)
            with suppress(Error, InputError, OSError):
                catch_up()
            connection.close()

    threading.Thread(target=look, daemon=True).start()
