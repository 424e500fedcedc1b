"""The server's CPU time for a stored answer beside Turkle's, with 50 workers who never pause, on SQLite."""

import asyncio

from benchmarks import turkle_peer
from benchmarks.crowd import Crowd, Site, site
from benchmarks.meter import cpu_seconds

WORKERS, JUDGMENTS, STEPS = 50, 3, 2
TURKLE_ANSWERS_EACH = 6


def cost_of_an_answer(served: Site, *others: int, pictures: bool = False) -> float:
    """In CPU seconds, joining included. `others` are further processes to charge, such as a database."""
    crowd, stored = Crowd(served, pictures), served.stored_answers()
    before = cpu_seconds(served.pid, *others)
    asyncio.run(crowd.run(WORKERS))
    spent = cpu_seconds(served.pid, *others) - before
    if (stored := served.stored_answers() - stored) != len(crowd.waits) or set(crowd.statuses) != {200}:
        raise RuntimeError(f"{stored} of {len(crowd.waits)} answers were stored; replies: {crowd.statuses}.")
    return spent / stored


def warm_up(served: Site) -> None:
    asyncio.run(Crowd(served, pictures=True).run(2))


def main() -> None:
    turkle_peer.install()
    for stimuli in (1000, 20_000):
        with site(stimuli * JUDGMENTS) as served:
            warm_up(served)
            answer = cost_of_an_answer(served)
            judgment = STEPS * cost_of_an_answer(served, pictures=True)
        print(f"{stimuli:,} stimuli. Refstudy: {1000 * answer:.2f} ms an answer; ", end="")
        print(f"{1000 * judgment:.2f} ms for both answers of a judgment and its picture")
        for assignments in (JUDGMENTS, 1):
            peer = turkle_peer.cost_of_an_answer(stimuli, assignments, WORKERS, TURKLE_ANSWERS_EACH)
            ratios = f"{peer / answer:.1f}x an answer, {peer / judgment:.1f}x a judgment"
            print(f"  Turkle with {assignments} a task: {1000 * peer:.1f} ms, {ratios}", flush=True)


if __name__ == "__main__":
    main()
