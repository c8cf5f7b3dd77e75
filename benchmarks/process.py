"""The cost of a whole Python process."""

import os
import subprocess
import sys

# A process starts with its parent's peak memory as its own, so a small one stands in between.
STARTER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def measured(*arguments: str, **environment: str) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of `python *arguments`."""
    command = [sys.executable, "-c", STARTER, sys.executable, *arguments]
    seconds, megabytes = map(float, subprocess.check_output(command, env=os.environ | environment).split())
    return seconds, megabytes
