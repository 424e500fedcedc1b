"""The console's pages of a study of 200,000 slots and 10,000 paid workers, beside one of 3,000 slots.

Figures are CPU seconds in this process, on SQLite: the first visit, and the next, which finds results kept.
"""

import os
import time
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any

from tabulate import tabulate

SLOTS = {"small": 3_000, "large": 200_000}
UNPAID = 0.05
PAGES = (
    "",
    "workers/",
    "workers/?sort=agreement",
    "pay/",
    "pay/approve/?everyone=1",
    "pay/ledger/",
    "report/",
    "stimuli/?split=testA&system=beam&measure=task_success",
    "write-up/",
)


def pay_through_a_link(study: Any) -> None:
    """Every worker has a submission, and all but the last few are paid."""
    from benchmarks.large_rows import Rows, moment
    from evalsite.recruiting import publishing
    from evalsite.recruiting.models import Entry, Submission, Visit
    from evalsite.storage.database import writing

    sittings = list(study.workers.values_list("pk", "assignments__started_at", "assignments__finished_at"))
    terms = {"reward": Decimal(1), "minutes": 5, "review": "manual"}
    publishing.publish(publishing.propose(study.name, "link", "none", Decimal(10**6), 10, **terms), "bench")
    posting = {"posting_id": study.postings.get().pk}
    with writing(), Rows(Visit, Submission, Entry) as rows:
        for done, (worker, began, ended) in enumerate(sittings):
            name, is_paid = str(worker), done < (1 - UNPAID) * len(sittings)
            times = {"arrived_at": moment(began), "finished_at": moment(ended)}
            visit = rows.add(Visit, **posting, **times, identity=name, participant_id=worker, confirmed=True)
            work = {"remote_id": name, "visit_id": visit, "status": "approved" if is_paid else "submitted"}
            key = rows.add(Submission, **posting, **work, fee_cents=0)
            if is_paid:
                entry = {"key": f"pay:{key}", "kind": "approve", "state": "done", "amount_cents": 100}
                rows.add(Entry, **posting, **entry, submission_id=key, created_at=moment(ended))


def visit(client: Any, address: str) -> tuple[float, int]:
    """CPU seconds, and the page's bytes."""
    start = time.process_time()
    page = client.get(address, follow=True)
    assert page.status_code == 200, address
    return time.process_time() - start, len(page.content)


def researcher() -> Any:
    from django.test import Client

    from evalsite.console.accounts.signin import signin_link

    client = Client(headers={"Host": "127.0.0.1"})
    client.post(signin_link("bench"))
    return client


def main() -> None:
    with TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ["REFSTUDY_HOME"] = home
        from benchmarks.large_study import large_study

        for name, slots in SLOTS.items():
            pay_through_a_link(large_study(name, slots, filled=0.98))
        client, rows = researcher(), []
        for page in PAGES:
            _, (small, _), (first, _), (again, size) = (
                visit(client, f"/studies/{name}/{page}") for name in SLOTS for _ in range(2)
            )
            rows.append(
                (page.partition("&")[0] or "overview", small, first, again, again / small, size // 1000)
            )
    print(tabulate(rows, ["page", "small", "large, first", "again", "ratio", "kB"], "pipe", floatfmt=".2f"))


if __name__ == "__main__":
    main()
