"""The marketplace, as a participant sees it. A cookie says who they are, as signing in would."""

import re
from html import escape, unescape
from urllib.parse import parse_qsl, quote, urlencode

from marketplace.money import from_cents
from marketplace.pages import page, redirect
from marketplace.standin import Request, Response
from prolific.standin import participants
from prolific.standin.account import HOLDS_A_PLACE, Account, Study, Submission
from prolific.standin.studies import TAGS

COMPLETE = "/submissions/complete"
COOKIE = "prolific_participant"
PLAIN_TAG = rf"(</?(?:{TAGS})>)"
WRAPS = 'style="overflow-wrap: anywhere"'


def answer(account: Account, request: Request) -> Response:
    given = request.query | dict(parse_qsl(request.body.decode(errors="replace")))
    cookie = re.search(rf"\b{COOKIE}=([A-Za-z0-9]{{1,64}})", request.headers.get("cookie", ""))
    who = cookie[1] if cookie else ""
    match request.method, request.path:
        case "POST", "/participant":
            return _sign_in(given.get("participant", "").strip(), given.get("cc", ""))
        case "GET", "/" if who:
            return _page("Studies", _chooser(who) + _studies(account, who) + _earnings(account, who))
        case _, "/" | "/start" | "/return" | "/submissions/complete" if not who:
            return _page("Choose a participant", _chooser("", given.get("cc", "")))
        case "POST", "/start":
            url = participants.start(account, who, given.get("study", ""))
            if url:
                return redirect(quote(url, safe="%/:?#[]@!$&'()*+,;="))
            return _notice("No place is free", "The study is full, paused or not open to you.", 409)
        case "POST", "/return":
            participants.give_back(account, who)
            return redirect("/")
        case "GET", "/submissions/complete":
            return _completed(participants.complete(account, who, given.get("cc", "")))
    return _notice("Not found", "There is no such page.", 404)


def _page(title: str, html: str, status: int = 200) -> Response:
    return page("Prolific", title, html, status)


def _notice(title: str, text: str, status: int = 200) -> Response:
    return _page(title, f'<section><p>{escape(text)}</p><p><a href="/">Back to studies</a></section>', status)


def _sign_in(who: str, code: str) -> Response:
    if not participants.is_id(who):
        return _page(
            "Choose a participant", "<p>Use 1 to 64 letters and digits.</p>" + _chooser("", code), 400
        )
    url = f"{COMPLETE}?{urlencode({'cc': code})}" if code else "/"
    return Response(
        303, b"", {"Location": url, "Set-Cookie": f"{COOKIE}={who}; Path=/; HttpOnly; SameSite=Lax"}
    )


def _chooser(who: str, code: str = "") -> str:
    hint = "" if who else "<p>Make up an id of letters and digits. Each id is another person.</p>"
    return (
        f'{hint}<form method="post" action="/participant"><label for="who">Participant</label>'
        f'<input id="who" name="participant" value="{who or "P1"}" size="10" required '
        f'pattern="[A-Za-z0-9]{{1,64}}"><input type="hidden" name="cc" value="{escape(code)}">'
        f"<button>{'Switch' if who else 'Continue'}</button></form>"
    )


def _studies(account: Account, who: str) -> str:
    if row := participants.current(account, who):
        actions = (
            f'<p>You hold a place. <a href="{escape(participants.address(row))}">Open the study</a></p>'
            f'<form action="{COMPLETE}"><label for="cc">Completion code</label>'
            '<input id="cc" name="cc" size="10"><button>Submit</button></form>'
            '<form method="post" action="/return"><button>Return the study</button></form>'
        )
        return _card(account, row.study, actions)
    start = (
        '<form method="post" action="/start"><button name="study" value="{}">Start the study</button></form>'
    )
    cards = [_card(account, study, start.format(study.id)) for study in participants.open_to(account, who)]
    return "".join(cards) or "<section>No study is open to you now.</section>"


def _card(account: Account, study: Study, actions: str) -> str:
    minutes, reward = study.fields["estimated_completion_time"], from_cents(study.reward)
    free = study.places - study.count(*HOLDS_A_PLACE)
    parts = re.split(PLAIN_TAG, study.fields["description"])
    description = "".join(part if n % 2 else escape(unescape(part)) for n, part in enumerate(parts))
    return (
        f"<section {WRAPS}><h2>{escape(study.fields['name'])}</h2>"
        f"<p><b>{reward} {account.currency}</b> for {minutes} min ({reward * 60 / minutes:.2f} an hour) · "
        f"places free: {free} of {study.places}</p><div>{description}</div>{actions}</section>"
    )


def _earnings(account: Account, who: str) -> str:
    rows = participants.history(account, who)
    if not rows:
        return ""
    total = sum((payment.amount for payment in account.payments if payment.worker == who), from_cents(0))
    lines = "".join(_line(account, row) for row in rows)
    return f"<section {WRAPS}><h2>Earnings: {total} {account.currency}</h2>{lines}</section>"


def _line(account: Account, row: Submission) -> str:
    facts = [row.status.capitalize().replace("-", " ")]
    if row.status == "APPROVED":
        facts.append(f"reward {from_cents(row.study.reward)}")
    facts += [f"bonus {from_cents(cents)}" for cents in row.bonuses]
    facts += [f"bonus {from_cents(b.cents)} on its way" for _, b in account.due if b.submission is row]
    message = f"<br><i>{escape(row.message)}</i>" if row.message else ""
    return f"<p><b>{escape(row.study.fields['name'])}</b><br>{' · '.join(facts)}{message}</p>"


def _completed(row: Submission | None) -> Response:
    if row is None:
        return _notice("Nothing to submit", "You have not started a study.", 409)
    status = row.status.lower().replace("-", " ")
    if row.status not in ("AWAITING REVIEW", "APPROVED"):
        return _notice("Not submitted", f"Your submission is {status}, so it earns no reward.", 409)
    known = any(code["code"] == row.code for code in row.study.fields["completion_codes"])
    warning = "" if known else " The code that you gave is not this study's."
    return _notice("Submitted", f"Your submission is {status}.{warning}")
