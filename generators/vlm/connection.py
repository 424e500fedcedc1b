"""Sending one request to a chat server, patiently. This is the only module that imports `openai`.

The library's own retries are off: they cannot be cancelled, and each thread would back off by itself.
"""

import base64
import random
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import TYPE_CHECKING, Any

import openai

from analysis.messages import Message, Remedy
from generators.errors import GeneratorError
from generators.vlm.endpoints import KEY, api_key, redacted
from generators.vlm.replies import Reply

if TYPE_CHECKING:
    from generators.vlm.chat import Question

ATTEMPTS, ATTEMPTS_TO_CONNECT = 7, 3
FIRST_WAIT, LONGEST_WAIT, ANSWER_SECONDS = 0.5, 600, 600
FILTERED = ("content_filter", "content_policy_violation")
KEPT = Message(
    " The replies so far are kept, and ", Remedy("the same command", "a retry"), " goes on from them."
)


class Connection:
    """What the threads of one job share. When the server throttles one of them, all wait."""

    def __init__(self, endpoint: str, model: str, stop: threading.Event) -> None:
        self.endpoint, self.model, self.stop, self.has_key = endpoint, model, stop, bool(api_key())
        self.resume_at, self.answered, self.limit_name = 0.0, 0, "max_tokens"
        self.client = openai.OpenAI(
            base_url=endpoint,
            api_key=api_key() or "unused",
            max_retries=0,
            timeout=openai.Timeout(ANSWER_SECONDS, connect=10),
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    @property
    def stage(self) -> str:
        return (
            "Waiting for the chat server" if self.resume_at > time.monotonic() else "Asking the chat server"
        )

    def close(self) -> None:
        self.client.close()

    def send(self, question: "Question") -> Reply:
        messages, failures = _messages(question), 0
        while True:
            self._wait()
            answered, limit_name = self.answered, self.limit_name
            try:
                return self._post(messages, question.parameters, limit_name)
            except openai.APIError as error:
                if error.code in FILTERED:
                    return Reply("", "content_filter")
                if (
                    _status(error) == 400
                    and limit_name == "max_tokens"
                    and "max_completion_tokens" in str(error)
                ):
                    # Some hosted models know only the newer name, and some servers only the older.
                    self.limit_name = "max_completion_tokens"
                    continue
                # Being throttled is no lasting failure while other requests get through.
                failures = 1 if _status(error) == 429 and self.answered > answered else failures + 1
                delay = self._delay(error, failures)
                problem = self._explain(error)
            # Raised out here, the error has no link to the library's, which may quote the key.
            if delay is None:
                raise GeneratorError(problem, *[KEPT] * bool(self.answered))
            self.resume_at = max(self.resume_at, time.monotonic() + delay)

    def _wait(self) -> None:
        while not self.stop.wait(max(0, self.resume_at - time.monotonic())):
            if self.resume_at <= time.monotonic():
                return
        raise InterruptedError

    def _post(self, messages: Any, parameters: Mapping[str, Any], limit_name: str) -> Reply:
        response = self.client.chat.completions.with_raw_response.create(
            model=self.model,
            messages=messages,
            extra_body={
                limit_name if name == "max_tokens" else name: parameters[name] for name in parameters
            },
            extra_headers={} if self.has_key else {"Authorization": openai.Omit()},
        ).http_response
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            reply = _reply(response.json())
            self.answered += 1
            return reply
        raise GeneratorError(f"{self.endpoint} did not answer as a chat server does: {_brief(response.text)}")

    def _delay(self, error: openai.APIError, failures: int) -> float | None:
        """Give the seconds to wait before trying again, or None if that is no use."""
        status, delay = _status(error), FIRST_WAIT * 2.0 ** (failures - 1) * random.uniform(1, 1.25)
        if not isinstance(error, openai.APIStatusError):
            # A request that timed out may have been charged for, so it is not sent again unasked.
            attempts = ATTEMPTS if self.answered else ATTEMPTS_TO_CONNECT
            return delay if failures < attempts and not _is_unanswered(error) else None
        if (status not in (408, 409, 429) and status < 500) or error.code == "insufficient_quota":
            return None
        delay = max(delay, _retry_after(error.response.headers))
        return delay if failures < ATTEMPTS and delay <= LONGEST_WAIT else None

    def _explain(self, error: openai.APIError) -> str:
        if _is_unanswered(error):
            return f"{self.endpoint} gave no answer within {ANSWER_SECONDS} seconds."
        if not isinstance(error, openai.APIStatusError):
            return f"Cannot reach {self.endpoint}: {_brief(str(error.__cause__ or error))}"
        if (status := error.status_code) in (401, 403):
            # The server's own words are left out, since they often quote a part of the key.
            if not self.has_key:
                return f"{self.endpoint} wants a key (HTTP {status}). Set {KEY} where the job runs."
            return f"{self.endpoint} did not accept the key in {KEY} for {self.model} (HTTP {status})."
        body = error.body.get("message") if isinstance(error.body, dict) else None
        said = f"(HTTP {status}): {_brief(str(body or error.body or ''))}"
        if status == 404:
            return (
                f"{self.endpoint} has no model {self.model!r}, or the address lacks a part such as /v1 {said}"
            )
        if status == 429 or status >= 500:
            return f"{self.endpoint} is still {'throttling' if status == 429 else 'failing'} {said}"
        return f"{self.endpoint} turned down a request for {self.model} {said}"


def _messages(question: "Question") -> list[dict[str, Any]]:
    # Full colour resolution keeps a thin red line red.
    question.picture().save(file := BytesIO(), "JPEG", quality=92, subsampling=0)
    url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
    content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": question.prompt}]
    return [{"role": "user", "content": content}]


def _reply(body: Any) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    message = choice["message"] or {}
    if isinstance(content := message.get("content"), list):
        content = "".join(part.get("text") or "" for part in content)
    read, written = (usage.get(f"{kind}_tokens") for kind in ("prompt", "completion"))
    finish = choice.get("finish_reason") or "stop"
    return Reply(
        content=redacted(str(content or "")),
        finish=_brief(str(finish), ""),
        refusal=redacted(str(message.get("refusal") or "")),
        model=_brief(str(body.get("model") or ""), ""),
        fingerprint=_brief(str(body.get("system_fingerprint") or ""), ""),
        prompt_tokens=read if isinstance(read, int) else None,
        completion_tokens=written if isinstance(written, int) else None,
    )


def _status(error: openai.APIError) -> int:
    return error.status_code if isinstance(error, openai.APIStatusError) else 0


def _is_unanswered(error: openai.APIError) -> bool:
    return isinstance(error, openai.APITimeoutError) and "Connect" not in type(error.__cause__).__name__


def _retry_after(headers: Mapping[str, str]) -> float:
    """Read the wait that a server asks for, in seconds or as a date."""
    given = headers.get("retry-after", "")
    with suppress(ValueError):
        return float(given)
    with suppress(ValueError):
        return parsedate_to_datetime(given).timestamp() - time.time()
    return 0


def _brief(text: str, otherwise: str = "no reason was given.") -> str:
    """Make a server's words fit for a message: without the key, on one line, and short."""
    printable = "".join(each if each.isprintable() else " " for each in redacted(text))
    return " ".join(printable.split())[:300] or otherwise
