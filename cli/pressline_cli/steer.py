"""What the commands that steer have in common. Each is an action of the Live page."""

from typing import NoReturn

import click

from pressline import steering
from pressline.live.actions import Malformed, Order, carry_out
from pressline.posts.scanned import SCAN
from pressline.runner import Runner
from pressline_cli.options import Misuse
from pressline_cli.output import conclude, progress, say
from pressline_cli.session import perform

LEFT_TO_THE_WORKER = "The Worker starts within a minute."


def steer(order: Order, *, at_once: bool = False) -> NoReturn:
    """`at_once` does the work too, where Pressline is embedded and no other runner would."""

    async def work(runner: Runner) -> int:
        here = at_once and runner.host.folder is not None
        if here:
            # The order is judged by the drafts as they are now.
            scanner = Runner(runner.host, scan_only=True)
            await scanner.supervisor.sweep([SCAN], first=[scanner.want_scan()])
            await runner.load()
        try:
            answer = await carry_out(runner, order)
        except Malformed as error:
            raise Misuse(str(error)) from None
        except steering.Declined as error:
            say([str(error)], err=True)
            raise click.exceptions.Exit(1) from None
        if not (here and answer.wake):
            then = "`pressline run` does the work." if runner.host.folder else LEFT_TO_THE_WORKER
            say([f"{answer.message} {then}" if answer.wake else answer.message])
            return 0
        with progress(runner):
            report = await runner.run(0)
        return (await conclude(runner, report)).tell()

    perform(work, create=at_once)
