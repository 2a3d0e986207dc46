"""One build's pictures around the frame that is being compared."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from retrorun.replay.compare.alignment import MOST_LEEWAY
from retrorun.replay.compare.take import Take
from retrorun.replay.results.film import Film
from retrorun.replay.results.trace import Pixels, Trace
from retrorun.session.paged import Paged
from retrorun.session.session import Session

REACH = MOST_LEEWAY + 1  # frames either way that a comparison may ask for
AHEAD = 4 * REACH  # and by so many at most, a reel reads ahead
_SNAPSHOT_SPACING = 12
_MOST_UNUSED = 12  # snapshots in a row. Then the take's bookmarks will do


class Reel:
    """Pictures from results that keep no build: those of their film, if they have one."""

    def __init__(self, trace: Trace, film: Film | None = None, like: Pixels | None = None) -> None:
        self.hashes, self._film, self._like = trace.pictures, film, like
        self._pictures: dict[int, Pixels | None] = {}
        self._reached = -1

    def want(self, frames: NDArray[np.int32]) -> None:
        """A film has them all."""

    def picture(self, frame: int) -> Pixels | None:
        """Frames may be asked for in any order, within `REACH` either way of one that only goes forwards."""
        if frame > self._reached:
            self._reach(frame)
            self._reached = frame
            while self._pictures and (oldest := next(iter(self._pictures))) < frame - 2 * REACH:
                del self._pictures[oldest]
        return self._pictures.get(frame)

    def _reach(self, last: int) -> None:
        if self._film and self._like is not None:
            for frame in range(max(self._reached + 1, last - 2 * REACH), last + 1):
                self._pictures[frame] = self._film.picture(frame, self._like)


class PlayedReel(Reel):
    """Pictures from a take. It has only those near the frames that are wanted."""

    def __init__(self, take: Take) -> None:
        super().__init__(take.trace)
        self.take = take
        self._coming: deque[int] = deque()
        self._recent: deque[Paged] = deque(maxlen=(2 * REACH + AHEAD) // _SNAPSHOT_SPACING + 3)
        self._unused = 0

    def want(self, frames: NDArray[np.int32]) -> None:
        """Besides those that were wanted before. They are in order."""
        if len(frames):
            # What happens at the end of a replay is judged by the few frames that would follow it.
            marks = np.bincount(frames - frames[0])
            near = np.flatnonzero(np.convolve(marks, np.ones(2 * REACH + 3))) + (frames[0] - REACH - 1)
            self._coming = deque(sorted({*self._coming, *near[near > self._reached].tolist()} - self._pictures.keys()))

    def read_ahead(self, last: int) -> None:
        """Has the take play on to there, and keeps its pictures in case they are wanted."""
        self._coming = deque(sorted({*self._coming, *range(self.take.game.frame + 1, last + 1)}))
        self._reach(last)

    def dwell(self, first: int, last: int, places: NDArray[np.intp], colours: Pixels) -> NDArray[np.int32]:
        """As `Twin.dwell`."""
        self.picture(last)
        self._unused, marked = 0, self.take.bookmarks.latest(first - 1)
        recent = (kept for kept in reversed(self._recent) if marked.frame <= kept.frame < first)
        return self.take.twin.dwell(next(recent, marked), first, last, places, colours)

    def _reach(self, last: int) -> None:
        while self._coming and self._coming[0] <= last:
            if game := self.take.after(self._coming.popleft()):
                self._keep(game)

    def _keep(self, game: Session) -> None:
        frame = game.frame
        repeats = 0 < frame < len(self.hashes) and self.hashes[frame] == self.hashes[frame - 1]
        before = self._pictures.get(frame - 1) if repeats and not self.take.run.rules.at(frame).masks else None
        self._pictures[frame] = game.machine.pixels.copy() if before is None else before
        is_due = not self._recent or frame - self._recent[-1].frame >= _SNAPSHOT_SPACING
        if self.take.has_beam and is_due and self._unused < _MOST_UNUSED:
            self._unused += 1
            self._recent.append(Paged.of(game, self.take.bookmarks.latest(frame)))
