"""What a run leaves as it goes, so that any of its frames can be reached without playing from power-on."""

from bisect import bisect_right, insort
from dataclasses import replace
from operator import attrgetter

from retrorun.replay.play.run import Run
from retrorun.session.history import Entry, History
from retrorun.session.paged import Paged
from retrorun.session.session import Session

_MOST_SNAPSHOTS, LEAST_SPACING = 96, 128
_FRAME = attrgetter("frame")


class Bookmarks:
    """Of a run that has not begun. Once closed they hold no game, so they can be sent between processes."""

    def __init__(self, run: Run) -> None:
        self.steps, self.first_poked, self.rules = run.player.script.steps, run.player.first_poked, run.rules
        self._game: Session | None = run.game
        self._entries: list[Entry] = []
        self._kept: list[Paged] = []
        self._spacing = LEAST_SPACING
        self.add(run.game)
        run.game.observers.append(self._after_frame)

    def close(self) -> None:
        self.entries()
        self._game = None

    def entries(self) -> list[Entry]:
        """The run's history so far."""
        if self._game and self._game.history.length > len(self._entries):
            self._entries += self._game.history.after(len(self._entries))
        return self._entries

    @property
    def frames(self) -> list[int]:
        return [kept.frame for kept in self._kept]

    def latest(self, frame: int) -> Paged:
        """The last that is from just after this frame or an earlier one."""
        return self._kept[max(bisect_right(self._kept, frame, key=_FRAME) - 1, 0)]

    def add(self, game: Session) -> None:
        """Keeps the state of the run's game, or of a twin."""
        kept = Paged.of(game, self.latest(game.frame) if self._kept else None)
        rest = replace(kept.rest, history=History())  # a twin needs none, and it may be long
        insort(self._kept, kept._replace(rest=rest), key=_FRAME)

    def _after_frame(self) -> None:
        if self._game and self._game.frame % self._spacing == 0:
            self.add(self._game)
            if len(self._kept) > _MOST_SNAPSHOTS:
                self._spacing *= 2
                self._kept = [kept for kept in self._kept if kept.frame % self._spacing == 0]
