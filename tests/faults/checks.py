"""What must hold once the faults are over."""

import json
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from tests.faults.blows import Blow
from tests.faults.markets import Markets
from tests.faults.plan import BONUS, DISK, REWARD, Plan
from tests.faults.records import Records
from tests.faults.servers import Installation


class Check(NamedTuple):
    claim: str
    cases: int
    faults: list[Any]

    @property
    def holds(self) -> bool:
        return self.cases > 0 and not self.faults


def _parsed(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def faults(blows: list[Blow], plan: Plan) -> Iterator[Check]:
    yield Check("Work goes on after each fault", len(plan.faults), plan.faults[len(blows) :])
    idle = [each for each in blows if not (each.answers and each.moves)]
    yield Check("Answers and game moves were in flight at each", len(blows), idle)
    direct = [each for each in blows if each.fault in (DISK, "postgresql", *plan.sites)]
    unfelt = [each for each in direct if not each.failures]
    yield Check("Clients felt each of the site, database or disk", len(direct), unfelt)


def answers(site: Installation, records: Records, plan: Plan) -> Iterator[Check]:
    rows = site.query(
        "select t.key, a.kind, a.data from studies_answer a join studies_trial t on t.id = trial_id"
    )
    stored: dict[str, list[Any]] = {}
    for key, kind, data in rows:
        stored.setdefault(f"{key}.{kind}", []).append(_parsed(data))
    wrong = [each for each in records.answers if stored.get(each.step) != [each.given]]
    yield Check("Acknowledged answers are stored once, unchanged", len(records.answers), wrong)
    unasked = stored.keys() - {each.step for each in records.answers}
    yield Check("No other answer is stored", len(rows), sorted(unasked))

    judged = Counter((each.study, each.text) for each in records.answers if each.step.endswith(".locate"))
    over = [each for each in judged.items() if each[1] > plan.studies[each[0][0]]["judgments"]]
    yield Check("No stimulus passes its count", len(judged), over)
    unfilled = [
        name
        for name, keys in plan.studies.items()
        if sum(study == name and count >= keys["judgments"] for (study, _), count in judged.items())
        != keys["targets"] * len(keys["systems"])
    ]
    yield Check("The studies fill", len(plan.studies), unfilled)


def moves(site: Installation, records: Records) -> Iterator[Check]:
    rows = site.query("select key, text, click from game_round left join game_phrase p on p.id = phrase_id")
    stored = {key: {"say": text, "click": _parsed(click)} for key, text, click in rows}
    texts = Counter(text for (text,) in site.query("select text from game_phrase"))
    wrong = [
        (round, kind, value)
        for round, kind, value in records.moves
        if stored.get(round, {}).get(kind) != value or (kind == "say" and texts[value] != 1)
    ]
    yield Check("Acknowledged game moves are stored once, unchanged", len(records.moves), wrong)


def owed(records: Records, markets: Markets) -> Counter[tuple[str, str, Decimal]]:
    """By the services' own books: above zero what is still due, and below it what was paid too often."""
    amounts = {"reward": Decimal(REWARD), "bonus": Decimal(BONUS)}
    due = Counter((worker, *each) for worker in records.handed_in for each in amounts.items())
    for market in markets.by_name.values():
        due.subtract((each.worker, each.kind, each.amount) for each in list(market.payments))
    return due


def payments(records: Records, markets: Markets) -> Iterator[Check]:
    due = owed(records, markets)
    yield Check("Nobody is paid twice", len(due), [each for each in due if due[each] < 0])
    yield Check("Every reward and bonus is paid", len(due), [each for each in due if due[each] > 0])


def jobs(site: Installation, plan: Plan) -> Iterator[Check]:
    rows = site.query("select id, state, outcome from jobs_job")
    yield Check("The jobs are done", len(rows), [row for row in rows if row[1] != "done"])
    rows = site.query(
        "select m.name, count(e.id) from jobs_speaker m left join corpus_system s on s.name = m.name "
        "left join corpus_expression e on e.system_id = s.id group by m.name"
    )
    wrong = [row for row in rows if row[1] != 2 * plan.pictures]
    yield Check("Each model's outputs are stored once", len(rows), wrong)


def recovery(site: Installation, records: Records) -> Iterator[Check]:
    yield Check("Nobody at work is refused", len(records.answers) + len(records.moves), records.refused)
    pages = records.pages
    stuck = [page for page in pages if not page["finished"] or page["loads"] != 1 or page["errors"]]
    yield Check("The pages finish without a reload", len(pages), stuck)
    yield Check("Pages showed that they were trying again", sum(page["troubled"] for page in pages), [])
    crashed = [name for name, server in site.ours.items() if server.crashes]
    yield Check("No process of ours ends by itself", len(site.ours), crashed)
