"""Finds replays, and tests them on one core or several."""

import gc
import os
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from loaders.common.files import seen_from
from machines import Error, Failure
from retrorun.project.names import current_project, look_up
from retrorun.replay.language.parsing import read_script
from retrorun.replay.language.steps import SUFFIX
from retrorun.replay.outcome import Outcome
from retrorun.replay.play.case import variants
from retrorun.replay.testing import Job


def find_replays(paths: Sequence[Path]) -> list[Path]:
    """With no paths, those of the current project, or else of the current folder."""
    if not paths:
        paths = [_default_folder()]
    found: list[Path] = []
    for path in (look_up(name).path for name in paths):
        if not path.exists():
            raise Error(f"{path}: no such replay or folder.")
        found += _replays_below(path) if path.is_dir() else [path]
    if not found:
        places = ", ".join(str(path.resolve()) for path in paths)
        raise Failure(f"no {SUFFIX} file in {places}. Record one with `retrorun play --record`.")
    return list({replay.resolve(): replay for replay in found}.values())


def _default_folder() -> Path:
    try:
        project = current_project()
    except Error:  # each replay that needs the project will say what is wrong with it
        return Path()
    return seen_from(Path(), project.folder) if project else Path()


def _replays_below(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(parent).resolve())
        folders[:] = [name for name in folders if Path(parent, name).resolve() not in seen]
        # A virtual environment holds our own samples' replays.
        folders[:] = sorted(f for f in folders if not f.startswith(".") and not Path(parent, f, "pyvenv.cfg").exists())
        yield from (Path(parent, f) for f in sorted(files) if f.lower().endswith(SUFFIX) and not f.startswith("."))


def plan(
    replay: Path, *, update: bool = False, game: str | None = None, strict: bool = False, is_alone: bool = False
) -> list[Job]:
    """A job for each run of a replay, but one for an update, which replaces all its results at once.

    The jobs keep its script only if it `is_alone`, since those of a whole suite would fill the memory.
    """
    try:
        script = read_script(replay)
    except Error:
        return [Job(replay)]  # which will say what is wrong
    names: list[str | None] = [None] if update else [*variants(script)]
    return [
        Job(replay, name, update, game, strict, script.waited, script=script if is_alone else None) for name in names
    ]


def run_jobs(jobs: Sequence[Job], processes: int) -> Generator[list[Outcome], None, None]:
    """Yields each job's outcomes, in order."""
    if (processes := min(processes, len(jobs))) <= 1:
        yield from map(_run, jobs[:-1])
        yield from (job() for job in jobs[-1:])
        return
    from retrorun.replay.workers import in_workers

    yield from in_workers(_run, jobs, processes)


def _run(job: Job) -> list[Outcome]:
    outcomes = job()
    gc.collect(1)  # the collector goes by the count of objects, and a finished run is few but large
    return outcomes
