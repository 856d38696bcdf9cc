"""Send each order to the restaurant within seven minutes, or refund it.

Run it with `python examples/restaurant.py`. Time is sped up, so that a minute takes a fifth of a second.
"""

import asyncio
import tempfile
from pathlib import Path

from pressline.supervisor import Attempt, Failed, Job, Policy, Supervisor, each
from pressline.supervisor.sqlite import SQLite

MINUTE = 0.2
ORDERS = {"order-1": "Phở Hòa", "order-2": "Phở Hòa", "order-3": "Closed for Tết"}
kitchen: set[str] = set()


async def send(order: str) -> None:
    """Idempotent: the kitchen cooks an order once, however often it hears of it."""
    if ORDERS[order] == "Closed for Tết":
        raise Failed("the restaurant does not answer")
    kitchen.add(order)


async def send_again(job: Job, attempt: Attempt) -> None:
    await send(job.key)
    print(f"{job.key} went stale, and the supervisor sent it")


async def refund(job: Job, attempt: Attempt) -> None:
    print(f"{job.key} is refunded. {job.memo['reason']}")


async def main(ledger: Path) -> None:
    supervisor = Supervisor(SQLite(ledger))
    policy = Policy(budget=7 * MINUTE, quiet=1 * MINUTE, lease=2 * MINUTE)
    orders = supervisor.register("order", policy, redo=each(send_again), timed_out=each(refund))

    # The usual case: say what you are about to do, do it, and say that it is done.
    await orders.supervise("order-1")
    await send("order-1")
    await orders.complete("order-1")
    print("order-1 was sent by its caller")

    # These callers crash before they send.
    await orders.supervise("order-2", "order-3")

    # Any number of processes may run this loop.
    while agenda := (await supervisor.sweep()).agenda:
        await asyncio.sleep(min(due.wait for due in agenda.values()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder, "orders.sqlite")))
