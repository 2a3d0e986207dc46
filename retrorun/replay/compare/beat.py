"""Whether one run of a build falls behind another, going by the instructions that come at a steady beat."""

from collections import deque

import numpy as np

from machines.common.record import I64
from retrorun.replay.compare.rhythm import GOES_ON, IS_RAGGED, LATE, PLACE, ROWS, TOOK_MORE, find_rhythms

_STRETCHES, _MOST_LATE = 4, 2.5  # within so many, the code may on average lose or gain so many frames
# An interrupt's handler keeps its own beat, so one instruction counts too, if it is late time after time.
_RUNNING, _MOST_LATE_ALONE = 3, 4
# Where frames are already dropped at random, one of hundreds of instructions is now and then that late by luck.
_RUNNING_IF_RAGGED = 6


class Beat:
    def __init__(self) -> None:
        self._means: deque[float] = deque(maxlen=_STRETCHES)
        self._late: deque[dict[int, int]] = deque(maxlen=_RUNNING_IF_RAGGED)  # frames, by place
        self._ragged: deque[set[int]] = deque(maxlen=_RUNNING)  # of those places

    def add(self, places: I64, kept: I64, free: I64) -> None:
        """Of one stretch. Each run has a row for its start and for each frame: how often each place has run so far."""
        steady = np.empty((ROWS, len(places)), np.int64)
        steady = steady[:, : find_rhythms(places, kept, free, steady)]
        # Where most have lost their beat the play has gone another way, and the few that are left say little.
        took_more, going_on = (int(steady[row].sum()) for row in (TOOK_MORE, GOES_ON))
        self._means.append(took_more / max(going_on, steady.shape[1] // 2, 1))
        late = steady[:, steady[LATE] != 0]
        self._late.append(dict(zip(late[PLACE].tolist(), late[LATE].tolist(), strict=True)))
        self._ragged.append(set(late[PLACE, late[IS_RAGGED] != 0].tolist()))

    @property
    def is_lost(self) -> bool:
        lately = set(self._late[-1]).intersection(*list(self._late)[-_RUNNING:])
        return abs(sum(self._means)) > _MOST_LATE or any(map(self._is_late_alone, lately))

    def _is_late_alone(self, place: int) -> bool:
        running = _RUNNING_IF_RAGGED if sum(place in each for each in self._ragged) > 1 else _RUNNING
        history = [late.get(place, 0) for late in self._late][-running:]
        is_always = len(history) == running and (min(history) > 0 or max(history) < 0)
        return is_always and abs(sum(history)) * _RUNNING > _MOST_LATE_ALONE * running
