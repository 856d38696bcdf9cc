"""What the commands that steer have in common. Each is an action of the Live page."""

from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

import click

from pressline import steering
from pressline.live.actions import Answer, Malformed, Order, carry_out
from pressline.runner import Runner
from pressline.status import NotFound, in_general
from pressline_cli.conclusion import conclude
from pressline_cli.options import Misuse, post_name
from pressline_cli.output import say
from pressline_cli.progress import progress
from pressline_cli.session import perform, scan_only


async def left_to_the_worker(runner: Runner) -> str:
    if (await in_general(runner)).circumstances.sweeping:
        return "The Worker starts within a minute."
    return "The Worker is not sweeping, so `pressline run` or the fallback has to do the work."


def steer(order: Order, *, at_once: bool = False) -> NoReturn:
    """`at_once` does the work too, where Pressline is embedded and no other runner would."""

    order = replace(order, posts=[post_name(post) for post in order.posts])

    async def work(runner: Runner) -> int:
        here = at_once and runner.host.folder is not None
        if here:
            # The order is judged by the drafts as they are now.
            await scan_only(runner)
        try:
            answer = await (carry_out if here else _carry_out_afresh)(runner, order)
        except Malformed as error:
            raise Misuse(str(error)) from None
        except steering.Declined as error:
            say([str(error)], err=True)
            raise click.exceptions.Exit(1) from None
        if not answer.wake:
            say([answer.message])
            return 0
        if not here:
            then = "`pressline run` does the work." if runner.host.folder else await left_to_the_worker(runner)
            say([f"{answer.message} {then}"])
            return 0
        with progress(runner):
            report = await runner.run(0)
        return (await conclude(runner, report)).tell()

    perform(work)


async def _carry_out_afresh(runner: Runner, order: Order) -> Answer:
    """A draft or destination that the ledger does not know may be newer than the last scan."""
    with suppress(NotFound):
        return await carry_out(runner, order)
    await scan_only(runner)
    return await carry_out(runner, order)
