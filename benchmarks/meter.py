"""Runs a command, and prints its exit status, seconds and peak memory.

A child's peak starts from its parent's, so this stands between the command and the benchmark's large process.
"""

import os
import sys
import time

started = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(child, 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - started, peak)
