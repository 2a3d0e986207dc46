"""The compiled part of `beat`. A place's counts say how often it had run by the end of each frame of a stretch."""

from typing import Annotated

from machines.common.jit import entry, inline
from machines.common.record import I64

# What is found of each place that keeps a steady beat in the steered run. TOOK_MORE and LATE are in frames.
PLACE, GOES_ON, TOOK_MORE, LATE, IS_RAGGED, ROWS = range(6)

_FEWEST_RUNS, _LONGEST_PATTERN = 3, 12


@entry
def find_rhythms(places: I64, kept: Annotated[I64, 2], free: Annotated[I64, 2], found: Annotated[I64, 2]) -> int:
    """Returns how many there are."""
    frames, count = len(kept) - 1, 0
    for index in range(len(places)):
        ours, theirs = kept[:, index], free[:, index]
        both, most = min(_runs(ours), _runs(theirs)), max(_runs(ours), _runs(theirs))
        if _runs(ours) < _FEWEST_RUNS or most > 2 * frames or not _is_steady(ours):
            continue
        goes_on = both >= _FEWEST_RUNS and _is_steady(theirs)
        late = took_more = _frames_taken(theirs, both) - _frames_taken(ours, both) if goes_on else 0
        if _runs(theirs) <= 1:
            late = frames
        elif goes_on and _is_exact(ours):  # a surer guide, so a frame that it drops counts double
            late = 2 * (frames - 1 - (theirs[-1] - theirs[1]))
        found[PLACE, count], found[GOES_ON, count], found[TOOK_MORE, count] = places[index], goes_on, took_more
        found[LATE, count], found[IS_RAGGED, count] = late, late != 0 and not _has_pattern(ours)
        count += 1
    return count


@inline
def _runs(counts: I64) -> int:
    return int(counts[-1] - counts[0])


@inline
def _frames_taken(counts: I64, runs: int) -> int:
    """From its first run to the last of so many."""
    frames = 0
    for count in counts:
        frames += 0 < count - counts[0] < runs
    return frames


@inline
def _is_steady(counts: I64) -> bool:
    """Whether it never pauses for much longer than is usual."""
    pause = longest = 0
    for frame in range(1, len(counts)):
        pause = 0 if counts[frame] > counts[frame - 1] else pause + 1
        longest = max(longest, pause)
    return 2 * longest * _runs(counts) <= 3 * len(counts)


@inline
def _is_exact(counts: I64) -> bool:
    """Whether it ran once in every frame."""
    return _runs(counts) == len(counts) - 1 and _repeats_after(counts, 1)


@inline
def _has_pattern(counts: I64) -> bool:
    period = 1
    while period <= _LONGEST_PATTERN and not _repeats_after(counts, period):
        period += 1
    return period <= _LONGEST_PATTERN


@inline
def _repeats_after(counts: I64, period: int) -> bool:
    for frame in range(period + 1, len(counts)):
        if counts[frame] - counts[frame - 1] != counts[frame - period] - counts[frame - period - 1]:
            return False
    return True
