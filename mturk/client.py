"""MTurk's API through boto3, with failures sorted by whether the call may have taken effect."""

import os
import random
import re
import threading
import time
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from botocore import exceptions, xform_name
from botocore.parsers import ResponseParserError

from marketplace.addresses import is_loopback
from marketplace.errors import Busy, Refused, ServiceError, Uncertain

ENDPOINTS = {
    "live": "https://mturk-requester.us-east-1.amazonaws.com",
    "sandbox": "https://mturk-requester-sandbox.us-east-1.amazonaws.com",
}
VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
THROTTLED = {"ThrottlingException", "Throttling", "TooManyRequestsException", "RequestLimitExceeded"}
TRIES = 5

_making = threading.Lock()


class Client:
    """Operations and parameters have the API's own names. Only a throttled call is sent again."""

    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint
        self._credentials = credentials_for(endpoint)
        with _making:  # boto3's clients may be shared between threads, but its sessions may not
            self._boto = _boto_client(endpoint, self._credentials)

    def call(self, operation: str, **parameters: Any) -> dict[str, Any]:
        method = getattr(self._boto, xform_name(operation))
        for attempt in range(TRIES):
            if attempt:
                time.sleep(random.uniform(0.25, 0.5) * 2**attempt)
            try:
                reply: dict[str, Any] = method(**parameters)
            except (exceptions.ClientError, exceptions.BotoCoreError, ResponseParserError) as error:
                if not _is_throttling(error):
                    raise self._sorted(operation, error) from None
            else:
                # botocore takes any web page for an empty reply, which is what a payment gets.
                if "json" not in reply["ResponseMetadata"]["HTTPHeaders"].get("content-type", ""):
                    raise Uncertain(f"The reply to {operation} from {self.endpoint} was not MTurk's.")
                return reply
        raise Busy(f"MTurk throttled {operation} {TRIES} times.")

    def each(self, operation: str, field: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        """The rows in `field`, through all pages. Only a missing token ends them: a page may be empty."""
        while True:
            reply = self.call(operation, MaxResults=100, **parameters)
            yield from reply.get(field, [])
            if not reply.get("NextToken"):
                return
            parameters["NextToken"] = reply["NextToken"]

    def _sorted(self, operation: str, error: Exception) -> ServiceError:
        if isinstance(error, exceptions.ClientError):
            reply = error.response
            said = self._without_credentials(reply["Error"].get("Message") or "no reason was given")
            status = reply["ResponseMetadata"]["HTTPStatusCode"]
            code = reply.get("TurkErrorCode") or reply["Error"].get("Code") or ""
            if 400 <= status < 500 and status != 408 and reply["Error"].get("Code") != "ServiceFault":
                return Refused(f"MTurk refused {operation}: {said}", code.rpartition(".")[2])
            return Uncertain(f"MTurk answered {operation} with status {status}: {said}")
        if isinstance(error, exceptions.ParamValidationError):
            return Refused(f"{operation} was not sent: {error}", "ParamValidationError")
        unconnected = (
            exceptions.EndpointConnectionError,
            exceptions.ConnectTimeoutError,
            exceptions.ProxyConnectionError,
        )
        if isinstance(error, unconnected):
            return Busy(f"Could not connect to MTurk at {self.endpoint}.")
        return Uncertain(f"MTurk's reply to {operation} did not arrive ({type(error).__name__}).")

    def _without_credentials(self, text: str) -> str:
        """A complaint about a signature quotes the request's headers."""
        for secret in filter(None, self._credentials):
            text = text.replace(secret, "[hidden]")
        return text


def credentials_for(endpoint: str) -> tuple[str, ...]:
    """The values of `VARIABLES`, or made-up ones for a stand-in."""
    if is_loopback(endpoint):
        return ("STANDINKEY", "stand-in-secret", "")
    values = tuple(os.environ.get(name, "").strip() for name in VARIABLES)
    if not all(values[:2]):
        raise Refused(f"Set {VARIABLES[0]} and {VARIABLES[1]} in the environment.", "NoCredentials")
    for name, value in zip(VARIABLES, values, strict=True):
        if not re.fullmatch(r"[!-~]*", value):
            raise Refused(f"{name} holds a space or another character that no key has.", "NoCredentials")
    return values


def is_repeat(error: Refused) -> bool:
    """Whether the refusal says that a call with the same request token has been carried out."""
    code = error.code.lower()
    return code in ("hitalreadyexists", "duplicaterequest") or "idempotency" in str(error).lower()


def existing_hit(error: Refused) -> str | None:
    """The HIT that a repeated request token made, if the refusal names it."""
    found = re.search(r"\b[A-Z0-9]{20,64}\b", str(error))
    return found[0] if found and is_repeat(error) else None


def _is_throttling(error: Exception) -> bool:
    return isinstance(error, exceptions.ClientError) and (
        error.response["Error"].get("Code") in THROTTLED
        or error.response["ResponseMetadata"]["HTTPStatusCode"] == 429
    )


@cache
def _session() -> Any:
    """Make a session that reads no profile or file of AWS's, and reports to no monitor."""
    # Loaded here, so that a process that only lists the recruiters does without them.
    import boto3
    import botocore.session

    fixed = {"profile": None, "config_file": os.devnull, "credentials_file": os.devnull, "csm_enabled": False}
    variables = {name: (None, None, value, None) for name, value in fixed.items()}
    return boto3.Session(botocore_session=botocore.session.Session(variables))


@lru_cache(maxsize=8)
def _boto_client(endpoint: str, credentials: tuple[str, ...]) -> Any:
    from botocore.config import Config

    key, secret, token = credentials
    config = Config(
        retries={"mode": "standard", "total_max_attempts": 1},  # a retry could repeat a write that succeeded
        defaults_mode="legacy",  # `auto` asks the instance's metadata for its region
        connect_timeout=10,
        read_timeout=30,
        proxies={} if is_loopback(endpoint) else None,
    )
    return _session().client(
        "mturk",
        region_name="us-east-1",
        endpoint_url=endpoint,
        aws_access_key_id=key,
        aws_secret_access_key=secret,
        aws_session_token=token or None,
        config=config,
    )
