"""The marketplace as a worker sees it. The worker's id travels in the address, in place of a log-in."""

from html import escape
from urllib.parse import parse_qsl, urlencode

from marketplace.errors import Refused
from marketplace.money import ZERO
from marketplace.pages import page, redirect
from marketplace.standin import Request, Response
from mturk.questions import SUBMIT_PATH
from mturk.standin.market import Market, check_worker, task_url
from mturk.standin.records import Hit

FIRST_WORKER = "A1WORKER"
# The frame can be read only once it has come back to our origin, with the receipt.
HIDE_WHEN_SUBMITTED = (
    "if (this.contentDocument?.querySelector('#submitted')) document.querySelector('#action').remove()"
)


def respond(market: Market, request: Request) -> Response:
    fields: dict[str, str] = {}
    for name, text in parse_qsl(request.body.decode(errors="replace"), keep_blank_values=True):
        fields[name] = f"{fields[name]}|{text}" if name in fields else text
    fields = request.query | fields
    worker = fields.get("worker", FIRST_WORKER).strip().upper()
    try:
        if (request.method, request.path) == ("POST", SUBMIT_PATH):
            market.submit(fields, None)
            receipt = '<p id="submitted">The requester will now review your work.</p>'
            return page("MTurk", "Submitted", receipt)
        check_worker(worker)
        hit = market.hits.get(fields.get("hit", ""))
        match request.method, request.path:
            case "GET", "/":
                return page("MTurk", "HITs", _front(market, worker))
            case "GET", "/task" if hit:
                return page("MTurk", hit.terms["Title"], _task(market, hit, worker))
            case "POST", "/accept" if hit:
                market.accept(hit, worker)
                return redirect("/task?" + urlencode({"hit": hit.id, "worker": worker}))
            case "POST", "/return" if hit:
                for work in market.held_by(worker):
                    if work.hit is hit:
                        market.free(work)
                return redirect("/?" + urlencode({"worker": worker}))
    except Refused as error:
        return page("MTurk", "That did not work", f'<p role="alert">{escape(str(error))}</p>', 400)
    return page("MTurk", "No such page", '<p><a href="/">See the HITs</a></p>', 404)


def _front(market: Market, worker: str) -> str:
    held = {work.hit.id for work in market.held_by(worker)}
    cards = [
        _card(market, hit, worker, hit.id in held)
        for hit in market.hits.values()
        if hit.id in held or hit.status(market.now) == "Assignable"
    ]
    return (
        '<form action="/"><label for="worker">Worker id</label>'
        f'<input id="worker" name="worker" value="{worker}" size="9" required><button>Switch</button></form>'
        + ("".join(cards) or "<section>No HIT is available now.</section>")
        + _earnings(market, worker)
    )


def _card(market: Market, hit: Hit, worker: str, held: bool) -> str:
    if held:
        action = _button("get", "/task", "Continue", hit, worker)
    else:
        action = _button("get", "/task", "Preview", hit, worker) + _accept(market, hit, worker)
    return (
        f"<section><h2>{escape(hit.terms['Title'])}</h2><p>{escape(hit.terms['Description'])}</p>"
        f"<p>{_terms(hit)} · {hit.places - len(hit.assignments)} of {hit.places} available</p>"
        f"{_row(action)}</section>"
    )


def _task(market: Market, hit: Hit, worker: str) -> str:
    work = next((work for work in market.held_by(worker) if work.hit is hit), None)
    action = _button("post", "/return", "Return", hit, worker) if work else _accept(market, hit, worker)
    back = f'<a href="/?worker={worker}">HITs and earnings</a>'
    state = f"Accepted by {worker}" if work else "Preview"
    return (
        _row(f'<span>{state} · {_terms(hit)}</span><div id="action">{action}</div>{back}')
        + f'<iframe title="Task" src="{escape(task_url(hit, work))}" onload="{HIDE_WHEN_SUBMITTED}" '
        'style="height: calc(100vh - 13rem); min-height: 32rem" '
        'sandbox="allow-forms allow-modals allow-popups allow-same-origin allow-scripts"></iframe>'
    )


def _earnings(market: Market, worker: str) -> str:
    rows = []
    for work in market.assignments():
        if work.worker == worker and work.status != "Accepted":
            paid = work.hit.reward if work.status == "Approved" else ZERO
            rows.append((work.status, paid, work.feedback or work.hit.terms["Title"]))
    rows += [("Bonus", b["BonusAmount"], b["Reason"]) for b in market.bonuses if b["WorkerId"] == worker]
    total = sum((payment.amount for payment in market.account.payments if payment.worker == worker), ZERO)
    body = "".join(f"<tr><td>{kind}<td>${paid}<td>{escape(note)}" for kind, paid, note in rows)
    table = f"<table><tr><th>Status<th>Paid<th>For{body}</table>" if rows else ""
    return f"<section><h2>Earnings: ${total}</h2>{table}</section>"


def _terms(hit: Hit) -> str:
    return f"<b>${hit.reward}</b> · {hit.terms['AssignmentDurationInSeconds'] / 60:g} minutes allowed"


def _accept(market: Market, hit: Hit, worker: str) -> str:
    why = market.obstacle(hit, worker)
    return f"<span>{escape(why)}</span>" if why else _button("post", "/accept", "Accept", hit, worker)


def _button(method: str, path: str, label: str, hit: Hit, worker: str) -> str:
    return (
        f'<form method="{method}" action="{path}"><input type="hidden" name="hit" value="{hit.id}">'
        f'<input type="hidden" name="worker" value="{worker}"><button>{label}</button></form>'
    )


def _row(html: str) -> str:
    return f'<div style="display: flex; flex-wrap: wrap; align-items: center; gap: 0 1rem">{html}</div>'
