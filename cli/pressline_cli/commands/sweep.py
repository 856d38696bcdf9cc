from pathlib import Path

import click

from pressline_cli.options import post_name, seconds, wait_option


@click.command()
@click.option("--post", metavar="POST", help="Put this post back first, as `retry` does.")
@click.option("--retry-dead", is_flag=True, help="Put every dead job back first.")
@click.option("--now", is_flag=True, help="Do not leave new jobs to the Worker.")
@wait_option
def command(post: str | None, retry_dead: bool, now: bool, wait: str) -> None:
    """Be the fallback. Publishes what the Worker has left for longer than `fallback_after`."""
    from pressline import status, steering
    from pressline.host import ACTIONS
    from pressline.runner import Runner
    from pressline_actions.summary import write_summary
    from pressline_cli.conclusion import conclude
    from pressline_cli.output import log_to_stderr
    from pressline_cli.session import perform, scan_only

    patience = seconds(wait)

    async def work(runner: Runner) -> int:
        if post:
            await scan_only(runner)
            await steering.retry(runner, await status.find(runner, post_name(post)))
        if retry_dead:
            await steering.retry_dead(runner)
        end = await conclude(runner, await runner.run(patience))
        end.lines.extend(
            f"{kind.partition(':')[2]} is left to the Worker: {why}" for kind, why in runner.lacking.items()
        )
        if summary := runner.host.env.get("GITHUB_STEP_SUMMARY"):
            write_summary(Path(summary), end.headline, end.lines)
        return end.tell()

    log_to_stderr()
    perform(work, name=ACTIONS, patient=not now)
