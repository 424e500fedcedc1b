"""What every request passes first, whichever part of the site answers it."""

from evalsite.server.middleware.bodies import limit_bodies
from evalsite.server.middleware.headers import add_headers, assume_https
from evalsite.server.middleware.health import answer_health
from evalsite.server.middleware.replies import App


def guarded(site: App) -> App:
    """Put all the middleware around the site. Call it once Django is set up."""
    return add_headers(limit_bodies(answer_health(assume_https(site))))
