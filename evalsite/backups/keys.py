"""Tying a database to its secret key.

Under another key no token is valid and no submission matches its visit, so a sync would take honest workers
for absent and buy their places again. The site marks the database, since it is what hands the tokens out.
A command that is run first, and from the wrong folder, must not.
"""

import os

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac

from evalsite.backups.models import KeyMark
from evalsite.errors import InputError


def mark_key(secret: bytes | None = None) -> None:
    """Mark the database with the key. A second call writes nothing, so the site starts on a full disk."""
    KeyMark.objects.get_or_create(pk=1, defaults={"digest": _digest(secret)})


def claim_database(*, new_key: bool = False) -> None:
    """Tie the database to this secret key, so that what depends on it is refused under another."""
    if new_key:
        KeyMark.objects.update_or_create(pk=1, defaults={"digest": _digest()})
    mark_key()
    try:
        require_sites_key()
    except InputError as error:
        raise InputError(f"{error} If that key is lost, see `serve --new-key` in the manual.") from error


def require_sites_key() -> None:
    # A backup may be taken before the database is upgraded.
    is_upgraded = KeyMark._meta.db_table in connection.introspection.table_names()
    if is_upgraded and KeyMark.objects.exclude(digest=_digest()).exists():
        source = "REFSTUDY_SECRET_KEY"
        if not os.environ.get(source):
            source = str(settings.HOME / "secret-key")
        raise InputError(
            f"The key in {source} is not the secret key that this database is served with, so workers' "
            "tokens and payments would not match. Give the site's REFSTUDY_HOME or REFSTUDY_SECRET_KEY."
        )


def _digest(secret: bytes | None = None) -> str:
    return salted_hmac("key mark", "", secret, algorithm="sha256").hexdigest()
