"""The operations on HITs."""

import uuid
from decimal import Decimal
from urllib.parse import urlsplit

from marketplace.addresses import is_loopback
from marketplace.errors import Refused
from mturk.fees import LARGE, can_grow
from mturk.questions import url_of
from mturk.standin.limits import check_rule, invalid, paged
from mturk.standin.market import Market
from mturk.standin.records import DAY, Hit, Json, new_id


def create_hit_type(market: Market, given: Json) -> Json:
    terms: Json = {"AutoApprovalDelayInSeconds": 30 * DAY, "Keywords": ""} | given
    terms["Reward"] = f"{Decimal(given['Reward']):.2f}"
    for rule in terms.setdefault("QualificationRequirements", []):
        check_rule(rule, market.kinds)
    found = next((name for name, known in market.types.items() if known == terms), new_id())
    market.types[found] = terms
    return {"HITTypeId": found}


def create_hit(market: Market, given: Json) -> Json:
    if earlier := market.used("hit", given):
        raise Refused(f'The HIT with ID "{earlier}" already exists.', "HitAlreadyExists")
    if given["HITTypeId"] not in market.types:
        raise Refused(f"HITType {given['HITTypeId']} does not exist.", "HITTypeDoesNotExist")
    _check_question(given.get("Question", ""))
    hit = Hit(
        id=new_id(),
        type_id=given["HITTypeId"],
        terms=market.types[given["HITTypeId"]],
        question=given["Question"],
        annotation=given.get("RequesterAnnotation", ""),
        origin=market.origin,
        places=given.get("MaxAssignments", 1),
        created=market.now,
        expires=int(market.now) + given["LifetimeInSeconds"],
    )
    market.require_funds(hit.places * (hit.reward + hit.fee))
    market.hits[hit.id] = hit
    market.use("hit", given, hit.id)
    return {"HIT": hit.described(market.now)}


def add_assignments(market: Market, given: Json) -> Json:
    refuse_repeat(market, "extension", given)
    hit, more = live_hit(market, given["HITId"]), given["NumberOfAdditionalAssignments"]
    if not can_grow(hit.places, more) or hit.places + more > 10**9:
        raise Refused(
            f"A HIT created with fewer than {LARGE} assignments cannot be extended to {LARGE} or more.",
            "InvalidMaximumAssignmentsIncrease",
        )
    market.require_funds(more * (hit.reward + hit.fee))
    hit.places += more
    market.use("extension", given, str(uuid.uuid4()))
    return {}


def update_expiration(market: Market, given: Json) -> Json:
    hit, when = live_hit(market, given["HITId"]), given["ExpireAt"]
    if when in hit.expiries:
        raise Refused("This request has already been processed.", "DuplicateRequest")
    if when > market.now + 365 * DAY:
        raise invalid("ExpireAt is more than 365 days away.")
    hit.expiries.add(when)
    hit.expires = when if when > market.now else min(hit.expires, int(market.now))
    return {}


def delete_hit(market: Market, given: Json) -> Json:
    hit = live_hit(market, given["HITId"])
    if (status := hit.status(market.now)) != "Reviewable" or hit.count("Submitted"):
        raise Refused(
            f"This HIT is in the state '{status}'. It must be Reviewable, with every submission decided.",
            "InvalidHITState",
        )
    hit.disposed = True
    return {}


def get_hit(market: Market, given: Json) -> Json:
    return {"HIT": any_hit(market, given["HITId"]).described(market.now)}


def list_hits(market: Market, given: Json) -> Json:
    shown = [hit for hit in market.hits.values() if market.shows(hit.created) and not hit.disposed]
    return paged([hit.described(market.now) for hit in shown], "HITs", given)


def any_hit(market: Market, name: str) -> Hit:
    hit = market.hits.get(name)
    if not hit or not market.shows(hit.created):
        raise Refused(f"Hit {name} does not exist.", "HITDoesNotExist")
    return hit


def live_hit(market: Market, name: str) -> Hit:
    hit = any_hit(market, name)
    if hit.disposed:
        raise Refused("This HIT is in the state 'Disposed'.", "InvalidHITState")
    return hit


def refuse_repeat(market: Market, operation: str, given: Json) -> None:
    if earlier := market.used(operation, given):
        raise Refused(f"The idempotency token was used by the request {earlier}.", "DuplicateRequest")


def _check_question(question: str) -> None:
    try:
        url = url_of(question)
        parts = urlsplit(url)
    except ValueError as error:
        raise Refused(f"There was an error parsing the XML question: {error}.", "XMLParseError") from None
    if not (parts.scheme == "https" and parts.hostname) and not (parts.scheme == "http" and is_loopback(url)):
        raise invalid("ExternalURL must use https. The stand-in allows http for a loopback address alone.")
