"""Going back in time. A state is kept each second; any frame between is reached by running the same input again."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

from retrorun.session.paged import Paged
from retrorun.session.session import Session

MOST_BYTES = 48 << 20
LEAST_SECONDS = 60  # kept whatever the game does, if need be with fewer states
MOST_SECONDS = 600
_CLOSE_SPACING = 8  # in frames, of the states left on the way to a frame, for the next step back to start from


class _Kept(NamedTuple):
    state: Paged
    size: int = 0  # of what is not shared with the state before

    def after(self, before: "_Kept | None") -> "_Kept":
        shared = {id(part) for part in before.parts()} if before else set()
        return self._replace(size=sum(8 if id(part) in shared else 48 + len(part) for part in self.parts()))

    def parts(self) -> list[bytes]:
        rest, pages = self.state
        return [*pages, *filter(None, rest.saves.values()), *rest.volatile.values()]


class Rewind:
    """Follows a game from now on. Call `forget` after changing its state in a way that its history does not tell."""

    def __init__(self, game: Session) -> None:
        self._game = game
        self._second = round(game.machine.frame_rate)
        self._kept: list[_Kept] = []
        self._keep()
        game.observers.append(self._frame_ended)

    @property
    def earliest(self) -> int:
        return self._kept[0].state.frame

    @property
    def size(self) -> int:
        return sum(kept.size for kept in self._kept)

    def forget(self) -> None:
        self._kept.clear()
        self._keep()

    def seek(self, frame: int) -> None:
        """Returns to the end of that frame, with the input then given, or as far back as there is."""
        game = self._game
        while len(self._kept) > 1 and self._kept[-1].state.frame > frame:
            self._kept.pop()
        start = self._kept[-1].state
        entries = deque(game.history.after(start.rest.history.length))
        game.restore(start.whole())
        observers, game.observers = game.observers, []  # they have seen these frames
        try:
            while True:
                while entries and entries[0].frame <= game.frame:
                    game.repeat(entries.popleft())
                if game.frame >= frame:
                    return
                game.run()
                if game.frame - self._kept[-1].state.frame >= _CLOSE_SPACING and frame - game.frame < self._second:
                    self._keep()
        finally:
            game.observers = observers

    def _frame_ended(self) -> None:
        if self._game.frame - self._kept[-1].state.frame >= self._second:
            self._keep()

    def _keep(self) -> None:
        last = self._kept[-1] if self._kept else None
        self._kept.append(_Kept(Paged.of(self._game, last.state if last else None)).after(last))
        self._trim()

    def _trim(self) -> None:
        while len(kept := self._kept) > 2:
            seconds_without_first = (kept[-1].state.frame - kept[1].state.frame) / self._second
            if self.size <= MOST_BYTES and seconds_without_first < MOST_SECONDS:
                return
            gone = 0
            if seconds_without_first < LEAST_SECONDS:
                frames = [each.state.frame for each in kept]
                gaps = [later - earlier for earlier, later in pairwise(frames)]
                gone = min(range(1, len(gaps)), key=lambda index: gaps[index - 1] + gaps[index])
            del kept[gone]
            kept[gone] = kept[gone].after(kept[gone - 1] if gone else None)
