"""What browsers are told on every response, and what is made of a proxy's silence."""

from django.conf import settings

from evalsite.server.middleware.replies import App, Message, Receive, Scope, Send, refuse

FRAMED_PATHS = ("/s/", "/g/", "/r/")
# For a response with no policy of its own. Django's error pages have inline styles.
POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'"


def add_headers(site: App) -> App:
    async def with_headers(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await site(scope, receive, send)
            return
        has_begun = False

        async def sending(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                message = message | {"headers": _completed(list(message["headers"]), scope["path"])}
            await send(message)

        try:
            await site(scope, receive, sending)
        except Exception:
            # The server's own reply would have none of these headers.
            if not has_begun:
                await refuse(scope, sending, 500, "server", "Something went wrong here. Please try again.")
            raise

    return with_headers


def _completed(headers: list[tuple[bytes, bytes]], path: str) -> list[tuple[bytes, bytes]]:
    given = {name.lower(): value for name, value in headers}
    ours = {b"content-security-policy": given.get(b"content-security-policy", POLICY.encode())}
    ours[b"x-content-type-options"] = b"nosniff"
    if not path.startswith(FRAMED_PATHS):
        ours[b"content-security-policy"] += b"; frame-ancestors 'none'"
        ours[b"x-frame-options"] = b"DENY"
    return [*(each for each in headers if each[0].lower() not in ours), *ours.items()]


def assume_https(site: App) -> App:
    """At an https address, a request came that way unless the proxy says otherwise.

    Django would redirect all the others, and behind a proxy that says nothing it would do so for ever.
    """
    if not settings.SECURE_SSL_REDIRECT:
        return site

    async def assuming(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (b"x-forwarded-proto", b"http") not in scope["headers"]:
            scope = scope | {"scheme": "https"}
        await site(scope, receive, send)

    return assuming
