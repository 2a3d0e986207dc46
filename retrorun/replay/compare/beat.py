"""Whether one run of a build falls behind another, going by the instructions that come at a steady beat."""

from collections import deque
from itertools import pairwise

import numpy as np

from machines.common.record import I32, I64, Marks

_STRETCHES, _MOST_LATE = 4, 2.5  # within so many, the code may on average lose or gain so many frames
# An interrupt's handler keeps its own beat, so one instruction counts too, if it is late time after time.
_RUNNING, _MOST_LATE_ALONE = 3, 4
# Where frames are already dropped at random, one of hundreds of instructions is now and then that late by luck.
_RUNNING_IF_RAGGED, _LONGEST_PATTERN = 6, 12


class Beat:
    def __init__(self) -> None:
        self._means: deque[float] = deque(maxlen=_STRETCHES)
        self._late: deque[dict[int, int]] = deque(maxlen=_RUNNING_IF_RAGGED)  # frames, by place
        self._ragged: deque[set[int]] = deque(maxlen=_RUNNING)  # of those places

    def add(self, places: I64, kept: I32, free: I32) -> None:
        """Of one stretch. Each run has a row for each frame: how often each place has run so far."""
        frames = len(kept) - 1
        if np.array_equal(kept, free):
            return self._note(0, {}, set())
        chosen = (kept[-1] >= 3) & (np.maximum(kept[-1], free[-1]) <= 2 * frames)
        chosen[chosen] = _is_steady(kept[:, chosen])
        places, kept, free = places[chosen], kept[:, chosen], free[:, chosen]
        both = np.minimum(kept[-1], free[-1])
        due, took = (((counts >= 1) & (counts < both)).sum(axis=0) for counts in (kept, free))
        goes_on, has_stopped = (both >= 3) & _is_steady(free), free[-1] <= 1
        # Where most have lost their beat the play has gone another way, and the few that are left say little.
        mean = float((took - due)[goes_on].sum()) / max(int(goes_on.sum()), len(places) // 2, 1)
        # What ran exactly once in every frame is a surer guide, so a frame that it drops counts double.
        is_exact, dropped = (np.diff(kept, axis=0) == 1).all(axis=0), frames - 1 - (free[-1] - free[min(frames, 1)])
        late = np.where(has_stopped, frames, np.where(is_exact, 2 * dropped, took - due) * goes_on)
        places, kept, late = places[late != 0], kept[:, late != 0], late[late != 0]
        ragged = set(places[~_repeats(kept)].tolist()) if len(places) else set()
        self._note(mean, dict(zip(places.tolist(), late.tolist(), strict=True)), ragged)

    def _note(self, mean: float, late: dict[int, int], ragged: set[int]) -> None:
        self._means.append(mean)
        self._late.append(late)
        self._ragged.append(ragged)

    @property
    def is_lost(self) -> bool:
        return abs(sum(self._means)) > _MOST_LATE or any(map(self._is_late_alone, self._late[-1]))

    def _is_late_alone(self, place: int) -> bool:
        running = _RUNNING_IF_RAGGED if sum(place in each for each in self._ragged) > 1 else _RUNNING
        history = [late.get(place, 0) for late in self._late][-running:]
        is_always = abs(np.sign(history).sum()) == running
        return bool(is_always and abs(sum(history)) * _RUNNING > _MOST_LATE_ALONE * running)


def _repeats(counts: I32) -> Marks:
    """Of each column: whether it runs to a pattern."""
    runs = np.diff(counts, axis=0)
    fits = [(runs[period:] == runs[:-period]).all(axis=0) for period in range(1, _LONGEST_PATTERN + 1)]
    return np.asarray(np.any(fits, axis=0))


def _is_steady(counts: I32) -> Marks:
    """Of each column: whether it never pauses for much longer than is usual."""
    frames = np.arange(len(counts), dtype=np.int8)[:, None]
    last = np.zeros(counts.shape, np.int8)
    np.multiply(counts[1:] > counts[:-1], frames[1:], out=last[1:])
    for before, row in pairwise(last):  # `accumulate` is slow across rows
        np.maximum(before, row, out=row)
    return np.asarray((frames - last).max(axis=0, initial=0) * counts[-1] <= 1.5 * len(counts))
