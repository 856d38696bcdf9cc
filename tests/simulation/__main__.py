"""`python -m tests.simulation 7` replays a seed with its story. `python -m tests.simulation 0 100000` runs a range."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.simulation.restless import RestlessWorld
from tests.simulation.world import World


def world_of(seed, **options):
    """Every fifth seed has the restless author."""
    return (RestlessWorld if seed % 5 == 4 else World)(seed, **options)


def run(seeds):
    failures, faults = {}, Counter()
    for seed in seeds:
        world = world_of(seed)
        if violations := world.play():
            failures[seed] = violations
        faults += world.network.faults
    return failures, faults


def main(first, stop=None):
    if stop is None:
        world = world_of(first, trace=True)
        violations = world.play()
        print(*world.trace, *violations or ["No rule was broken."], sep="\n")
        return bool(violations)
    failed, faults = 0, Counter()
    with ProcessPoolExecutor() as pool:
        for failures, injected in pool.map(run, (range(at, min(at + 250, stop)) for at in range(first, stop, 250))):
            failed, faults = failed + len(failures), faults + injected
            for seed, violations in failures.items():
                print(f"seed {seed}: {violations[0]}", flush=True)
    print(f"{stop - first:,} seeds, {failed:,} with a violation. Faults: {dict(faults.most_common())}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
