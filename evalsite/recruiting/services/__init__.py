"""One module a crowd service."""

from django.utils.module_loading import import_string

from evalsite.recruiting.models import Posting
from evalsite.recruiting.services.base import Service

# By name, so that only a process that talks to MTurk loads boto3.
SERVICES = {"link": "Link", "mturk": "MTurk", "prolific": "Prolific"}


def service_class(name: str) -> type[Service]:
    found: type[Service] = import_string(f"{__name__}.{name}.{SERVICES[name]}")
    return found


def service_of(posting: Posting) -> Service:
    return service_class(posting.service)(posting)
