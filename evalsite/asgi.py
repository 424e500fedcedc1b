"""The web application that `serve` runs.

Django's own ASGI handler opens a thread and a database connection for every request. Fixed pools keep
their connections, and the workers have a pool of their own so that slow reports cannot use it up.
"""

import os
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from a2wsgi.asgi_typing import Receive, Scope, Send
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")

WORKER_PATHS = ("/api/", "/s/", "/static/")

_site = cast(Any, get_wsgi_application())
_for_workers = WSGIMiddleware(_site, workers=24)
_for_researchers = WSGIMiddleware(_site, workers=4)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    is_worker = scope["type"] == "http" and scope["path"].startswith(WORKER_PATHS)
    await (_for_workers if is_worker else _for_researchers)(scope, receive, send)
