"""The recruiters by name. Each is a module or a folder here, and is imported on first use."""

from django.utils.module_loading import import_string

from evalsite.recruiting.models import Posting
from evalsite.recruiting.services.base import STAND_IN, Service

SERVICES = {
    "prolific": "evalsite.recruiting.services.prolific.Prolific",
    "link": "evalsite.recruiting.services.link.Link",
    "mturk": "evalsite.recruiting.services.mturk.MTurk",
}


def service_class(name: str) -> type[Service]:
    found: type[Service] = import_string(SERVICES[name])
    return found


def all_services() -> dict[str, type[Service]]:
    return {name: service_class(name) for name in SERVICES}


def stand_ins() -> list[str]:
    """Name the recruiters that can be rehearsed on a local stand-in."""
    return [name for name, service in all_services().items() if STAND_IN in service.routes]


def service_of(posting: Posting) -> Service:
    return service_class(posting.service)(posting)
