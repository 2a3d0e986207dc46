"""What the benchmarks share. Each is a module here with `def measure() -> Iterator[Figure]`."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from retrorun.replay.play.case import Case
from retrorun.replay.play.run import Run
from retrorun.session.session import Session

RETRORUN = [sys.executable, "-m", "retrorun"]


class Figure(NamedTuple):
    work: str
    value: float
    unit: str
    peer: float | None = None  # the same work in the same unit, measured in this run
    peer_name: str = ""


def the_worst(figures: Sequence[Figure]) -> Figure:
    """The least ratio or, with no peer, the least value."""
    worst = min(figures, key=lambda figure: figure.value / (figure.peer or 1))
    return worst._replace(work=f"The worst of {len(figures)}: {worst.work}")


def outside(variable: str) -> Path | None:
    """A peer, or a folder of programs that we did not write. Without it, the figures that need it are left out."""
    if not os.environ.get(variable):
        print(f"({variable} is not set)", file=sys.stderr)
        return None
    return Path(os.environ[variable])


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several runs."""

    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


class Cost(NamedTuple):
    wall: float
    user: float
    cpu: float  # with the time of the system
    megabytes: float


def command_cost(command: Sequence[object], repeats: int = 3, status: int | None = 0, **popen: object) -> Cost:
    """The least time and memory of several runs of a program. It must end with `status`, unless that is None."""

    def once() -> tuple[float, resource.struct_rusage]:
        start = time.perf_counter()
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(list(map(str, command)), **quiet | popen)
        _, ended, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ended)
        if status not in (None, process.returncode):
            raise RuntimeError(f"{command} ended with {process.returncode}")
        return time.perf_counter() - start, usage

    runs = [once() for _ in range(repeats)]
    costs = [(wall, u.ru_utime, u.ru_utime + u.ru_stime, u.ru_maxrss / 1024) for wall, u in runs]
    return Cost(*map(min, zip(*costs, strict=True)))


def times_as_dear(command: Sequence[object], *others: Sequence[object], cwd: str | Path | None = None) -> float:
    """The CPU time of a command, over that of the dearest of the others.

    Those are run in turns beside it, all on one core, so that whatever slows the host slows both sides alike.
    """
    pinned = ["taskset", "-c", min(os.sched_getaffinity(0))]

    def seconds(program: Sequence[object]) -> float:
        return command_cost([*pinned, *program], 1, None, cwd=cwd).cpu

    with ThreadPoolExecutor() as pool:
        measured, turns = pool.submit(seconds, command), []
        while len(turns) < len(others) or not measured.done():
            turns.append(seconds(others[len(turns) % len(others)]))
    return measured.result() / max(mean(turns[index :: len(others)]) for index in range(len(others)))


def times_real_time(game: Session, frames: int) -> float:
    """Through the API, from where the game stands, with every frame drawn, sounded and hashed."""
    start, machine = game.snapshot(), game.machine

    def play() -> None:
        game.restore(start)
        for _ in range(frames):
            game.run()
            xxh3_64_intdigest(machine.pixels)
            xxh3_64_intdigest(machine.samples())

    return frames / cpu_seconds(play) / float(machine.frame_rate)


def times_real_time_in_play(case: Case, untimed_frames: int) -> float:
    """As a test plays a replay. It is the best of three runs."""

    def speed() -> float:
        with closing(Run(case.start())) as run:
            run.advance(1 + untimed_frames)
            seconds = cpu_seconds(run.finish, 1)
            if run.stopped or run.game.frame < 2 * untimed_frames:
                raise RuntimeError(f"{case.name} must play for {2 * untimed_frames} frames. {run.stopped or ''}")
            return (run.game.frame - untimed_frames) / seconds / float(run.game.machine.frame_rate)

    return max(speed() for _ in range(3))
