"""What is common to all machines, on the samples: starting, each interface's cost, long runs and memory."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import RETRORUN, Figure, command_cost, cpu_seconds, times_as_dear
from retrorun.project.samples import built_sample, copy_project, sample_names
from retrorun.replay.play.scripting import play
from retrorun.replay.suite import find_replays
from retrorun.session.opening import open_session

ROOT = Path(__file__).parents[1]
MINUTE, HOUR = 3600, 216_000


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        installed = Path(scratch, "installed")
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", installed, ROOT], check=True)
        for sample in sample_names():
            project = Path(scratch, sample)
            copy_project(built_sample(sample), project)
            yield from starting(project, installed)
            yield from replaying(project)
        yield from many_replays(Path(scratch, "castle"))


def starting(project: Path, installed: Path) -> Iterator[Figure]:
    """`installed` holds a wheel of this checkout."""
    first_frame = [*RETRORUN, "run", project, "--frames", 1]
    bare = [sys.executable, "-c", "import numba, pygame"]
    cache = project / "empty cache"
    checkout = os.environ | {"RETRORUN_CACHE": str(cache)}
    wheel = checkout | {"PYTHONPATH": str(installed)}
    turns = [(command_cost(first_frame, 1, env=wheel, cwd=project).wall, command_cost(bare, 1).wall) for _ in range(11)]
    if (cache / "compiled").exists():
        raise RuntimeError("the installed wheel compiled")
    first, imports = map(statistics.median, zip(*turns, strict=True))
    yield Figure(f"{project.name}: first-ever start, once installed", first, "s", imports, "bare imports")
    compiling = command_cost(first_frame, 1, env=checkout).wall
    yield Figure(f"{project.name}: first start of a checkout, compiling", compiling, "s", imports, "bare imports")


def long_replay(project: Path, frames: int) -> Path:
    """The walk-through, then wandering about."""
    walkthrough = max(find_replays([project / "tests"]), key=lambda path: path.stat().st_size)
    lines = [line for line in walkthrough.read_text().splitlines() if not line.startswith("set ")]
    wander = [
        f"hold {('left', 'up', 'right', 'down')[turn % 4]} for 50\ntap fire\nwait 44" for turn in range(frames // 100)
    ]
    path = project / f"{frames}.replay"
    path.write_text("\n".join(lines + wander))
    return path


def replaying(project: Path) -> Iterator[Figure]:
    name, costs = project.name, {}
    for frames, title, repeats in (0, "walk-through", 7), (HOUR, "an hour more", 1):
        replay = long_replay(project, frames)
        update = command_cost([*RETRORUN, "test", "--update", replay], 1)
        testing, running = [*RETRORUN, "test", replay], [*RETRORUN, "run", "--input", replay]
        run = command_cost(running, repeats)
        costs[frames] = test = command_cost(testing, repeats)
        yield Figure(f"{name}, {title}: `test`", test.wall, "s", run.wall, "`run`")
        ratio = statistics.median(times_as_dear(testing, running) for _ in range(7))
        yield Figure(f"{name}, {title}: `test`, side by side", ratio, "x `run`")
        yield Figure(f"{name}, {title}: `test --update`", update.wall, "s", run.wall, "`run`")
    yield Figure(f"{name}: memory of `test`, an hour", costs[HOUR].megabytes, "MB", costs[0].megabytes, "walk-through")

    replay = project / "0.replay"
    pytest = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", replay]
    yield Figure(f"{name}, walk-through: pytest", command_cost(pytest, cwd=project).wall, "s", costs[0].wall, "`test`")
    game = open_session(project)
    start = game.snapshot()
    seconds = cpu_seconds(lambda: (game.restore(start), play(game, replay)))
    yield Figure(f"{name}, walk-through: API", float(game.frame / game.machine.frame_rate) / seconds, "x real time")
    size = sum(file.stat().st_size for file in replay.with_suffix(".expected").iterdir())
    yield Figure(f"{name}: expected results of {game.frame:,} frames", size / 1000, "KB")
    yield Figure(
        f"{name}: save and load of a state", 1000 * cpu_seconds(lambda: game.load_state(game.save_state())), "ms"
    )
    for command in "build", "verify":
        yield Figure(f"{name}: `{command}`", command_cost([*RETRORUN, command], cwd=project).wall, "s")
    for suffix in "gif", "mp4":
        export = command_cost([*RETRORUN, "export", replay, "-o", project / f"a.{suffix}"], 1)
        yield Figure(f"{name}, walk-through: `export` to {suffix}", export.wall, "s")


def many_replays(project: Path) -> Iterator[Figure]:
    for count, frames in (200, 300), (40, MINUTE):
        suite = project / f"suite of {count}"
        suite.mkdir()
        (suite / "0.replay").write_text(f"retrorun 1\nwait {frames}\n")
        command_cost([*RETRORUN, "test", "--update", suite], 1)
        one = command_cost([*RETRORUN, "test", suite]).wall
        for number in range(1, count):
            shutil.copy(suite / "0.replay", suite / f"{number}.replay")
            shutil.copytree(suite / "0.expected", suite / f"{number}.expected")
        serial = command_cost([*RETRORUN, "test", suite]).wall
        yield Figure(f"{count} replays of {frames:,} frames", serial, "s", one, "one")
        yield Figure(
            "the same on one core", serial, "s", command_cost([*RETRORUN, "test", "-j2", suite]).wall, "`-j 2`"
        )
