import argparse
import signal
import sys
import time
import traceback

from benchmarks import archive, commands, costs, destinations, jobs, latency, setup, wide
from benchmarks.results import Result, Unmeasured, machine, table
from benchmarks.stage import Stage

TARGETS = {
    "post": latency.new_post,
    "calls": latency.calls_in_sequence,
    "schedule": latency.scheduled_post,
    "crash": latency.killed_invocation,
    "edit": archive.one_edit,
    "bulk": archive.bulk_push,
    "idle": costs.idle_month,
    "busy": costs.busy_day,
    "jobs": jobs.supervised_jobs,
    "cpu": destinations.cpu,
    "check": commands.check_corpus,
    "commands": commands.on_an_archive,
    "memory": archive.memory_for_drafts,
    "images": archive.memory_for_images,
}
GROWTH = {
    "wide-commands": wide.commands,
    "wide-accounts": wide.accounts,
    "wide-live": wide.live,
    "wide-cloud": wide.cloud,
    "wide-destinations": destinations.growth,
    "wide-init": setup.init,
    "wide-deploy": setup.deploy,
    "wide-local-live": setup.live,
    "wide-watch": setup.watch,
}


def measure(name, row, stage):
    started, results = time.monotonic(), []
    try:
        for result in row(stage):
            results.append(result)
            print(f"  {result.what}: {result.measured}", file=sys.stderr)
    except Exception as error:
        if not isinstance(error, Unmeasured):
            traceback.print_exc()
        results.append(Result(name, f"not measured: {error!s:.200}", "", met=False))
    print(f"{name}: {time.monotonic() - started:.0f} s", file=sys.stderr)
    return results


def main():
    rows = TARGETS | GROWTH
    parser = argparse.ArgumentParser("python -m benchmarks", description="Exits with 1 if a target is missed.")
    parser.add_argument("names", nargs="*", metavar="ROW", help=f"any of {', '.join(rows)}; all by default")
    names = parser.parse_args().names or list(rows)
    if unknown := set(names) - set(rows):
        parser.error(f"there is no row {min(unknown)}. Choose from {', '.join(rows)}.")
    # So that the servers are stopped.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with Stage() as stage:
        results = {name: measure(name, rows[name], stage) for name in names}
    print(machine())
    for heading, group in (("Measured", TARGETS), ("Small, and ten times the size", GROWTH)):
        if found := [result for name in names if name in group for result in results[name]]:
            print(f"\n{table(heading, found)}")
    return int(any(result.met is False for found in results.values() for result in found))


sys.exit(main())
