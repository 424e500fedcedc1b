"""The web application that `serve` runs.

Django's own ASGI handler opens a thread and a database connection for every request. Here workers are
served by a fixed pool of threads that keep their connections, and researchers by other processes.
"""

import os
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from a2wsgi.asgi_typing import Receive, Scope, Send
from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import import_string

from evalsite.server.console_pool import ConsolePool
from evalsite.server.fast_handler import FastHandler
from evalsite.server.middleware import guarded
from evalsite.server.process_pool import threads

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")

# Each of these is one write transaction. They take turns anyway, and more threads would only contend.
WRITING_PATHS = ("/api/join/", "/api/step/", "/api/answer/", "/api/more/")
PICTURE_PATHS = ("/api/picture/", "/api/game/picture/")
WORKER_PATHS = ("/api/", "/s/", "/g/", "/r/", "/static/", "/favicon.ico")
# These move gigabytes and compute nothing, so they stream, on threads that no worker waits for.
TRANSFER_PATHS = ("/datasets/upload/", "/datasets/download/")

_for_answers, _for_pictures = FastHandler(threads=1), FastHandler(threads("pictures"))
_for_workers = WSGIMiddleware(cast(Any, get_wsgi_application()), workers=threads("workers"))
_for_researchers = WSGIMiddleware(cast(Any, ConsolePool(processes=2)), workers=8)
_for_transfers = WSGIMiddleware(cast(Any, get_wsgi_application()), workers=threads("transfers"))


# The game's modules can be loaded only now that Django is set up.
_for_players = import_string("evalsite.game.consumer.PlayerSocket").as_asgi()


async def _route(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket" and scope["path"] == "/ws/game/":
        await _for_players(scope, receive, send)
        return
    if scope["type"] == "http" and scope["path"].startswith(WRITING_PATHS + PICTURE_PATHS):
        await (_for_answers if scope["path"] in WRITING_PATHS else _for_pictures)(scope, receive, send)
        return
    if scope["type"] == "http" and scope["path"].startswith(TRANSFER_PATHS):
        await _for_transfers(scope, receive, send)
        return
    is_researcher = scope["type"] == "http" and not scope["path"].startswith(WORKER_PATHS)
    await (_for_researchers if is_researcher else _for_workers)(scope, receive, send)


application = guarded(_route)
