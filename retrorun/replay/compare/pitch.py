"""Where the CPU makes the wave itself, the time between its writes is the pitch. In a sweep it is the pace."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

LONGEST_SWING = 0.9  # frames from a crest to a trough; anything slower is rhythm, not pitch
# An interrupt lengthens one swing, and makes those around it uneven, so several must be off together.
_FEW, _FEW_OFF = 4, 0.045  # each of so many swings running, by so much: under a semitone
_MANY, _MANY_OFF = 16, 0.015  # or most of so many, and their sum: a quarter of one
_PAUSE, _PAUSE_OFF = 16, 0.01  # times as long as a swing; and by how much two pauses may differ
# So many steps running, each by so much, and by so many frames in all.
_SWEEP, _SWEEP_OFF, _SWEEP_LONGER = 7, 0.15, 0.15


def other_pitches(
    new: NDArray[np.float64], old: NDArray[np.float64] | None, levels: NDArray[np.uint32]
) -> Iterator[tuple[float, float, float]]:
    """Given the times at which two runs set the same levels: from when to when they differ, and by how many semitones.

    Without the old times nothing can be shown to agree, so every tone counts.
    """
    if len(new) < 3:
        return
    slopes = np.sign(np.diff(levels.astype(np.int64)))
    turns = np.flatnonzero(np.diff(slopes, prepend=0, append=0))
    new = new[turns]
    ours, theirs = np.diff(new), np.diff(new if old is None else old[turns])
    sounding = np.minimum(ours, theirs) < LONGEST_SWING
    stretch = np.log(np.maximum(ours, 1e-6) / np.maximum(theirs, 1e-6))
    # Times are rounded, and an instruction cannot be cut short.
    off = np.where(sounding & (np.abs(ours - theirs) > 3 / 65536), stretch, 0) if old is not None else sounding * 1.0
    if not off.any():
        return
    if old is not None:
        off[_moved_pauses(ours, theirs)] = off[_moved_pauses(theirs, ours)] = 0
    wrong = np.zeros(len(off), bool)
    # Jitter gives back in one swing what it took in the last. Another duty cycle does too, but by far more.
    for each in (off > _FEW_OFF, off < -_FEW_OFF, np.abs(off) > 0.25):
        _mark(wrong, _running(each, _FEW) == _FEW, _FEW)
    whole = _running(sounding, _MANY) == _MANY
    total = np.log(np.maximum(_running(ours, _MANY), 1e-6) / np.maximum(_running(theirs, _MANY), 1e-6))
    for sign in (1, -1):
        most = _running(sign * off > _MANY_OFF, _MANY) > _MANY // 2 - 1
        _mark(wrong, whole & most & (sign * total > _MANY_OFF), _MANY)
    # A click is too short for either test.
    edges = np.flatnonzero(np.diff(sounding, prepend=False, append=False)).reshape(-1, 2)
    for first, end in edges[edges[:, 1] - edges[:, 0] < _FEW].tolist()[:1000]:
        wrong[first:end] |= (
            end - first > 1 and (np.abs(off[first:end]) > 2 * _FEW_OFF).all() and ours[first:end].max() < 0.25
        )
    for first, end in np.flatnonzero(np.diff(wrong, prepend=False, append=False)).reshape(-1, 2).tolist()[:1000]:
        yield (
            float(new[first]),
            float(new[end]),
            float(-12 * np.log2(max(ours[first:end].sum(), 1e-6) / max(theirs[first:end].sum(), 1e-6))),
        )


def _moved_pauses(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> NDArray[np.intp]:
    """Our swings that are breaks in a tone, where the other has as long a break a few swings sooner or later."""
    pauses = np.flatnonzero(ours > _PAUSE * theirs)
    near = theirs.take(pauses[:, None] + np.arange(-_FEW, _FEW + 1), mode="clip")
    return pauses[(np.abs(near / ours[pauses, None] - 1) < _PAUSE_OFF).any(axis=1)]


def other_paces(new: NDArray[np.float64], old: NDArray[np.float64]) -> Iterator[tuple[float, float, float]]:
    """Of a sweep that is quicker than the frames: from when to when it differs, and how many times as long it takes."""
    if len(new) <= _SWEEP:
        return
    ours, theirs = np.maximum(np.diff(new), 1e-6), np.maximum(np.diff(old), 1e-6)
    stretch = np.log(ours / theirs) * (np.minimum(ours, theirs) < LONGEST_SWING)
    for off in (stretch > _SWEEP_OFF, stretch < -_SWEEP_OFF):
        if not off.any():
            continue
        edges = np.flatnonzero(np.diff(off, prepend=False, append=False)).reshape(-1, 2)
        for first, end in edges[edges[:, 1] - edges[:, 0] >= _SWEEP].tolist()[:1000]:
            took, was = float(ours[first:end].sum()), float(theirs[first:end].sum())
            if abs(took - was) > _SWEEP_LONGER:
                yield float(new[first]), float(new[end]), took / was


def _running(values: NDArray[np.float64] | NDArray[np.bool_], count: int) -> NDArray[np.float64]:
    """The sum of each so many in a row."""
    sums = np.concatenate([[0.0], np.cumsum(values, dtype=np.float64)])
    return np.asarray(sums[count:] - sums[:-count])


def _mark(wrong: NDArray[np.bool_], starts: NDArray[np.bool_], count: int) -> None:
    for offset in range(count if starts.any() else 0):
        wrong[offset : offset + len(starts)] |= starts
