"""Which old frame each frame of a new run stands for, once anchors have come early or late."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from retrorun.replay.results.trace import Anchored, Trace

MOST_LEEWAY = 7  # frames
HALF_SECOND = 30
MOST_PAUSES = 8  # pictures or notes of one wait that may last another time, before that is another speed
_LEAD = 300  # frames that may stretch before an anchor that came while the replay was busy with earlier lines


class Drift(NamedTuple):
    anchor: str  # empty for the first picture
    frame: int
    late: int  # in frames
    waited: int  # in the old run
    paced: int = 0  # how many pictures stood longer, or how many shorter, whichever went the way of the drift

    def is_too_late(self, frame_rate: Fraction) -> bool:
        return bool(self.anchor) and self.late > max(float(frame_rate) / 2, self.waited / 4)


class Wait(NamedTuple):
    """The steps of an `until` of another length."""

    first: int
    end: int


class Alignment:
    """A path through both runs: each step moves on a frame in the new one, in the old one, or in both.

    It covers the new run up to `frames`, or until the old one ends. `blank` is the hash of a blank screen at start-up.
    """

    def __init__(self, new: Trace, old: Trace, frames: int, blank: int | None = None) -> None:
        self.drifts: list[Drift] = []
        self.waits: list[Wait] = []
        self._pictures = new.pictures, old.pictures
        self._steps: list[tuple[int, int, int, int, int]] = [(1, 0, 0, 0, 0)]  # count, their moves, least and most lag
        self._at, self._length = (0, 0), 1
        if blank is not None:
            self._start_up(blank, min([frames, old.frames, *(a.began for a in new.anchors[:1] + old.anchors[:1])]))
        # An anchor can come while the replay is busy with earlier lines. What the game then does by itself lags as
        # the anchor did, and what the input does lags as the script does. Usually the two are equal.
        anchor = self.script_lag = 0
        for now, before in zip(new.anchors, old.anchors, strict=False):
            lags = sorted((anchor, self.script_lag))
            anchor = now.arrived - before.arrived
            if lags != [anchor, anchor]:
                self._wait(now, before, lags)
            self.script_lag = now.origin - before.origin
        self._walk(frames, old.frames, sorted((anchor, self.script_lag)))

        counts, *columns = np.array(self._steps, np.int32).T
        new_moves, old_moves, self.least_lag, self.most_lag = (np.repeat(column, counts) for column in columns)
        self.new, self.old = new_moves.cumsum(dtype=np.int32), old_moves.cumsum(dtype=np.int32)
        # By how many frames a picture may be out of step because of drift.
        drifted = np.maximum.accumulate((self.least_lag != 0) | (self.most_lag != 0))
        self.leeway = np.minimum(drifted + self.most_lag - self.least_lag, MOST_LEEWAY)

    def __len__(self) -> int:
        return len(self.new)

    def step_of(self, frame: int) -> int:
        return min(int(np.searchsorted(self.new, frame)), len(self) - 1)

    def _start_up(self, blank: int, end: int) -> None:
        """Lets the first picture come early or late, if a still picture soon after it is shorter or longer to match."""
        new, old = self._pictures
        firsts = [_blank_until(run, blank, end) for run in (new, old)]
        late = firsts[0] - firsts[1]
        if not 1 < abs(late) <= HALF_SECOND or min(firsts) < 2:
            return
        for f in range(firsts[0] + 1, min(end - abs(late) - 1 + min(late, 0), firsts[0] + _LEAD)):
            if len({*new[f : f + abs(late) + 2], *old[f - late : f - late + abs(late) + 2]}) == 1:
                lags = sorted((0, late))
                self._move(min(firsts), 1, 1, [0, 0])
                self._move(abs(late), int(late > 0), int(late < 0), lags)
                self._move(f - self._at[0], 1, 1, [late, late])
                self._move(abs(late), int(late < 0), int(late > 0), lags)
                self.drifts.append(Drift("", firsts[0] + 1, late, firsts[1]))
                return

    def _wait(self, now: Anchored, before: Anchored, lags: list[int]) -> None:
        lag, late = now.arrived - before.arrived, now.arrived - before.arrived - self.script_lag
        earliest = now.arrived - max(late, 0)
        began = now.began if now.began < earliest else earliest - _LEAD
        self._walk(min(began, now.arrived - 1), before.arrived - 1, lags)
        done = len(self._steps)
        first, waited = self._length, before.arrived - self._at[1]
        lags = [min(lags[0], lag), max(lags[1], lag)]
        self._walk(now.arrived - 1, before.arrived - 1, lags, stray=HALF_SECOND)
        left = [end - at for end, at in zip((now.arrived, before.arrived), self._at, strict=True)]
        both = min(left)
        self._move(left[0] - both, 1, 0, lags)
        self._move(left[1] - both, 0, 1, lags)
        self._move(both, 1, 1, lags)
        self.waits.append(Wait(first, self._length))
        if late:
            turns = sum(new - old for _, new, old, _, _ in self._steps[done:])
            self.drifts.append(Drift(now.text, now.arrived, late, waited, turns if late > 0 else -turns))

    def _walk(self, new_end: int, old_end: int, lags: list[int], stray: int = 0) -> None:
        """Until either run gets to its end. It follows equal pictures, as far as `lags` and `stray` allow."""
        new, old = self._pictures
        least, most = lags[0] - stray, lags[1] + stray
        if least == most:
            self._move(min(new_end - self._at[0], old_end - self._at[1]), 1, 1, lags)
        while self._at[0] < new_end and self._at[1] < old_end:
            f, g = self._at
            moves = [(1, 1, 1)]
            if new[f + 1] != old[g + 1]:
                # Only a picture that stands may take one run further from where the other is going.
                spare_new = (most if new[f + 1] == new[f] else lags[1]) - (f - g)
                spare_old = f - g - (least if old[g + 1] == old[g] else lags[0])
                ahead_new = _frames_before(new, f, min(spare_new, new_end - f - 1), old[g + 1])
                ahead_old = _frames_before(old, g, min(spare_old, old_end - g - 1), new[f + 1])
                ahead_new = ahead_new or int(new[f + 1] == new[f] == old[g] and f - g < lags[1])
                ahead_old = ahead_old or int(old[g + 1] == old[g] == new[f] and f - g > lags[0])
                moves = [move for move in ((ahead_new, 1, 0), (ahead_old, 0, 1)) if move[0]] or moves
            self._move(*min(moves), lags)

    def _move(self, count: int, new: int, old: int, lags: list[int]) -> None:
        if count > 0:
            self._at = self._at[0] + count * new, self._at[1] + count * old
            self._length += count
            if self._steps[-1][1:] == (new, old, *lags):
                count += self._steps.pop()[0]
            self._steps.append((count, new, old, lags[0], lags[1]))


def is_settled(new: Trace, old: Trace, blank: int | None) -> bool:
    """Whether more frames of the new run would only make the path longer, with each step a frame in both."""
    if new.frames < 2 or len(new.anchors) < len(old.anchors):
        return False
    if new.anchors:
        now, before = new.anchors[-1], old.anchors[-1]
        return now.arrived - before.arrived == now.origin - before.origin
    if blank is None:
        return True
    end = min(new.frames, old.frames)
    ours, theirs = (_blank_until(run.pictures, blank, end) for run in (new, old))
    return end > max(ours, theirs) + 1 + (_LEAD + HALF_SECOND) * (abs(ours - theirs) > 1)


def _blank_until(pictures: Sequence[int], blank: int, end: int) -> int:
    return next((frame for frame in range(2, end) if pictures[frame] != blank), end) - 1


def _frames_before(pictures: Sequence[int], frame: int, most: int, wanted: int) -> int:
    """How many frames after this one come before the wanted picture, or 0 if that is more than `most`."""
    coming = pictures[frame + 1 : frame + 2 + max(most, 0)]
    return coming.index(wanted) if wanted in coming else 0
