"""A second copy of a build, which plays short stretches of its run again to look more closely at them."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from operator import attrgetter
from typing import cast

import numpy as np
from numpy.typing import NDArray

from machines import Failure
from machines.common import dwell
from machines.common.machine import HasBeam, Stop
from machines.common.probe.slips import NO_SLIPS, Slips
from retrorun.replay.language.steps import Poke
from retrorun.replay.play.bookmarks import Bookmarks
from retrorun.replay.results.trace import Pixels
from retrorun.session.paged import Paged
from retrorun.session.session import Session
from retrorun.session.states import Snapshot


class Twin:
    """`game` is powered on as the run's was. It takes its input from what that run has played so far."""

    def __init__(self, game: Session, bookmarks: Bookmarks) -> None:
        self.game, self._bookmarks = game, bookmarks
        self._repeated = 0  # of the run's entries
        self._poked: set[int] = set()  # lines, since it last went back
        for step in bookmarks.steps:
            if isinstance(poke := step.action, Poke) and poke.label:
                game.watch(poke.label, partial(self._poke, step.line, poke))

    def restore(self, start: Snapshot | Paged) -> None:
        """`start` is from just after a frame, before any input that followed it."""
        self.game.restore(start.whole() if isinstance(start, Paged) else start)
        self.game.machine.is_unseen = False
        if self.game.slips:
            self.game.cpu.probe.helm.slip(NO_SLIPS)
        self._poked.clear()
        self._repeated = bisect_left(self._bookmarks.entries(), start.frame, key=attrgetter("frame"))

    @contextmanager
    def slipping(self, slips: Mapping[int, Slips]) -> Iterator[None]:
        """Has it play with these slips in place of its own."""
        own, self.game.slips = self.game.slips, slips
        try:
            yield
        finally:
            self.game.slips = own

    def advance(self, *, is_unseen: bool = False) -> None:
        """Plays a frame. Raises `Failure` if the guest fails."""
        game, entries = self.game, self._bookmarks.entries()
        game.machine.is_unseen = is_unseen
        while self._repeated < len(entries) and entries[self._repeated].frame <= game.frame:
            game.repeat(entries[self._repeated])
            self._repeated += 1
        game.run()

    def go_to(self, frame: int, *, afresh: bool = False, is_unseen: bool = False) -> Session:
        """To just after a frame, or as far as the guest gets. Unless `afresh`, it plays on if that is quickest."""
        start, game = self._bookmarks.latest(frame), self.game
        latest = frame - (game.machine.is_unseen and not is_unseen)
        if afresh or game.crashed or not start.frame <= game.frame <= latest:
            self.restore(start)
        self.play_to(frame)
        return game

    def play_to(self, frame: int) -> None:
        """Plays every frame from where it is, as far as the guest gets. It need draw only the last."""
        with suppress(Failure):
            while self.game.frame < frame:
                self.advance(is_unseen=self.game.frame + 1 < frame)

    def _frames(self, start: Snapshot | Paged, first: int, last: int) -> Iterator[None]:
        """Yields before frame `first`, and after each frame up to `last`, unless the game fails before."""
        game = self.game
        if not start.frame <= game.frame < first or game.crashed:
            self.restore(start)
        with suppress(Failure):
            while True:
                if game.frame >= first - 1:
                    yield
                if game.frame >= last:
                    return
                self.advance(is_unseen=True)

    def dwell(
        self, start: Snapshot | Paged, first: int, last: int, places: NDArray[np.intp], colours: Pixels
    ) -> NDArray[np.int32]:
        """A row for each frame: for how long each place would have had its colour. `places` are in rising order."""
        asked = cast(HasBeam, self.game.machine).dwell
        rows, columns = np.divmod(places, self.game.machine.pixels.shape[1])
        lines, starts = np.unique(rows, return_index=True)
        shares = np.zeros((last + 1 - first, len(places)), np.int32)
        for _ in self._frames(start, max(first, 1), last):
            if asked.row_count:
                shares[self.game.frame - first] = asked.shares[: len(places)]
                continue
            asked.columns[: len(places)], asked.colours[: len(places)] = columns, colours
            for row, y, begin, end in zip(
                asked.rows, lines.tolist(), starts.tolist(), [*starts[1:].tolist(), len(places)], strict=False
            ):
                row.y, row.first, row.end = y, begin, end
            asked.row_count = min(len(lines), dwell.MOST_ROWS)
        asked.row_count = 0
        return shares

    def _poke(self, line: int, poke: Poke, stop: Stop) -> None:
        game, first = self.game, self._bookmarks.first_poked.get(line)
        if first is not None and (
            game.frame == first and line not in self._poked if poke.once else game.frame >= first
        ):
            self._poked.add(line)
            game.memory.poke(poke.place, game.memory.number(poke.value))
