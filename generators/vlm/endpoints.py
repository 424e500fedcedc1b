"""A chat server's address and key, checked so that the key is never stored or shown."""

import os
import re
from urllib.parse import quote, unquote, urlsplit

from analysis.messages import Option
from generators.errors import GeneratorError

KEY = "OPENAI_API_KEY"
SHORTEST_SECRET = 8
"""A shorter key is a placeholder, such as `none`, whose letters may well occur in a description."""
_EXAMPLE = "such as http://localhost:8000/v1"


def api_key() -> str:
    key = os.environ.get(KEY, "").strip()
    if not re.fullmatch("[!-~]*", key):
        raise GeneratorError(f"{KEY} has a space or a character that no key has. Set it again.")
    return key


def redacted(text: str) -> str:
    """Take the key out of a text that came from a server or from a user."""
    key = os.environ.get(KEY, "").strip()
    if len(key) >= SHORTEST_SECRET:
        for form in (key, quote(key, safe=""), key.replace("/", "\\/")):
            text = text.replace(form, "[key]")
    return text


def check_endpoint(url: str | None) -> str:
    """Give the address in the form that is stored. No error repeats it, since it may hold a secret."""
    if not url:
        raise GeneratorError(
            Option("endpoint"), f" must name the chat server, {_EXAMPLE}. There is no default."
        )
    url = url.strip()
    if re.search("[@?#]", url) or redacted(unquote(url)) != unquote(url):
        advice = (
            f" is stored and shown, so it cannot hold a key, a password or a query. Put the key in {KEY}."
        )
        raise GeneratorError(Option("endpoint"), advice)
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not re.fullmatch("[!-~]+", url):
        raise GeneratorError(Option("endpoint"), f" must be a web address, {_EXAMPLE}.")
    return (
        f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/chat/completions')}"
    )
