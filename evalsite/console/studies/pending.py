"""Keeping a step's form in the session until it is confirmed.

Each page of a step is then fetched by GET, so that Back and Reload never offer to send a form again. The form
does not travel in the address itself, since a listing's description can be too long for one.
"""

import secrets

from django.http import HttpRequest, QueryDict

MOST = 10
"""Older ones are forgotten, and their addresses lead to the Pay tab."""
NOT_OF_THE_FORM = ("csrfmiddlewaretoken", "agreed", "turn", "form")


def keep(request: HttpRequest, sent: QueryDict) -> str:
    """Store what was sent, and return the key that finds it again."""
    fields, key = sent.copy(), secrets.token_hex(8)
    for name in NOT_OF_THE_FORM:
        fields.pop(name, None)
    earlier = request.session.get("pay_forms", [])[1 - MOST :]
    request.session["pay_forms"] = [*earlier, [key, request.path, fields.urlencode()]]
    return key


def find(request: HttpRequest, key: str) -> QueryDict | None:
    kept = request.session.get("pay_forms", [])
    return next((QueryDict(fields) for *its, fields in kept if its == [key, request.path]), None)


def forget(request: HttpRequest) -> None:
    """Forget every form of this step, now that it has been carried out."""
    kept = request.session.get("pay_forms", [])
    request.session["pay_forms"] = [each for each in kept if each[1] != request.path]
