"""The command under a memory cap, for inputs that are past a limit."""

import os
import subprocess
import sys

MOST_KILOBYTES = 1_500_000  # of address space, much of which the libraries reserve and never touch


def capped(*arguments, cwd, typed=""):
    """Returns the exit status and all output."""
    command = ["sh", "-c", f'ulimit -v {MOST_KILOBYTES}; exec "$@"', "sh", sys.executable, "-m", "retrorun", *arguments]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves more
    done = subprocess.run(command, cwd=cwd, input=typed, env=environment, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stdout + done.stderr


def oversized(path, start=b"", size=5 << 30):
    """A sparse file, which is larger than the cap unless `size` says otherwise."""
    path.write_bytes(start)
    os.truncate(path, size)
