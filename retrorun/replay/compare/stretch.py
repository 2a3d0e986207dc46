"""A few frames of a steered run and its free twin, and how the two differ in them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from machines.common.probe.reading import Level
from machines.common.probe.slips import Slips, in_all, slip_at_once
from machines.common.record import I64
from retrorun.replay.compare.changes import BRIEF
from retrorun.replay.compare.free_run import Pair
from retrorun.replay.compare.pictures import SPECK, differing
from retrorun.replay.compare.scanning import count_at_least
from retrorun.replay.compare.steering import frame_clocks, lag_at
from retrorun.replay.compare.strain import A_WHILE, MOSTLY
from retrorun.replay.compare.take import Take
from retrorun.replay.compare.voices import Voices, told_after
from retrorun.replay.language.steps import Compare
from retrorun.replay.results.trace import Pixels, picture_hash
from retrorun.session.states import Snapshot

STRETCH = A_WHILE
_STANDS = 8  # frames. A split that is placed by polling jitters, and may by luck differ for a few
_LOOKED_AT = 64  # pixels
_NUDGE = 1 / 2000  # of a frame, at least


class Stretch:
    """If it `is_live`, the steered run itself plays each frame between `prepare` and `play`."""

    def __init__(self, pair: Pair, old: Take, *, is_live: bool) -> None:
        take = pair.take
        self._pair, self._old, self._rules, self._slips = pair, old, take.run.rules, take.case.slips
        self._stand_in = None if is_live else take.stand_in
        self._games = self._stand_in.go_to(pair.frame) if self._stand_in else take.game, pair.free.game
        self._probes = kept, _ = [game.cpu.probe for game in self._games]
        kept.start(Level.INSTRUCTIONS)
        self.frames = range(pair.frame + 1, pair.frame + 1)  # so far
        self._lag = lag_at(pair.frame, take.trace, old.trace)
        # A run notes a checkpoint only as it goes on from there.
        self._checkpoints = {check.frame + self._lag for check in old.trace.checks.values()} if is_live else set()
        self._checkpoints.update(check.frame for check in take.trace.checks.values())
        self.places, self._known = pair.calm_places, take.game.cpu.probe.places_run()
        self._counted = kept.runs(self._known)
        self._runs = np.empty((2, STRETCH + 1, len(self.places)), np.int64)  # only differences matter
        self._count(0)
        self._starts: list[Snapshot] = []
        self.voices = Voices(self._games, pair.told, self._slips)
        self._pictures: dict[int, Pixels] = {}  # the steered run's, while the twin's mostly differ
        self._wrong = self._wrong_frames = 0  # pixels in all, and frames with more than a speck
        self._has_looked = self.is_torn = False
        self.is_luck: bool | None = None  # until that has been asked

    def prepare(self) -> None:
        if not self._starts and self._pair.differing.frames >= BRIEF - 1:
            self._starts = [game.snapshot() for game in self._games]

    def play(self, *, is_last: bool) -> None:
        pair = self._pair
        frame = pair.frame = pair.frame + 1
        self.frames, (level, masks) = range(self.frames.start, frame + 1), self._rules.at(frame)
        pair.free.advance()
        shown = picture_hash(pair.free.game.machine.pixels, masks)
        is_same = shown == pair.take.trace.pictures[frame]
        if self._stand_in:
            self._stand_in.advance(is_unseen=is_same and not is_last)
        self._count(len(self.frames))
        if is_same:
            pair.differing.clear()
        else:
            self._look(frame, is_checkpoint=frame in self._checkpoints)
        pair.lag.end_frame(frame, self.voices.add_frame(frame, level == Compare.ALL), shown)

    def finish(self) -> I64:
        """For each run, a row for the start and for each frame: how often each of `places` has run so far."""
        places = self._pair.take.game.cpu.probe.places_run()
        runs = self._probes[0].runs(places)
        runs[np.searchsorted(places, self._known) if len(places) > len(self._known) else ...] -= self._counted
        self._pair.sort_code(places, runs > 0, runs > 4 * STRETCH)
        return self._runs[:, : len(self.frames) + 1]

    def _count(self, row: int) -> None:
        kept, free = self._probes
        self._runs[0, row], self._runs[1, row] = kept.runs(self.places), free.runs(self.places)

    def _look(self, frame: int, *, is_checkpoint: bool) -> None:
        recent, (kept, free) = self._pair.differing, (game.machine.pixels for game in self._games)
        ages = recent.add(kept, free)
        for box in self._rules.at(frame).masks:
            ages[box.area] = 0
        self._wrong += (wrong := count_at_least(ages, 1))
        self._wrong_frames += wrong > ages.size // SPECK
        if len(self.frames) - self._wrong_frames <= STRETCH - MOSTLY:  # so that `_is_luck` may yet want it
            self._pictures[frame] = kept.copy()
        if recent.frames < (BRIEF if is_checkpoint else _STANDS) or (self._has_looked and not is_checkpoint):
            return
        # Stripes that roll at another phase differ in most places too, but nowhere stand still.
        if count_at_least(ages, frames := min(recent.frames, _STANDS)) > max(ages.size // SPECK, wrong // 4):
            standing = np.flatnonzero(ages >= frames)
            self._has_looked = True
            self.is_torn |= self._is_explained(standing[:: len(standing) // _LOOKED_AT + 1], frame)

    def _is_explained(self, places: NDArray[np.intp], frame: int) -> bool:
        """Whether each run had the other's colours there too. A lost race puts something where it never was."""
        games, slipping = self._games, (self._slips, self._games[1].slips)
        colours, shares = [game.machine.pixels.ravel()[places] for game in reversed(games)], []
        for start, slips, wanted in zip(self._starts, slipping, colours, strict=True):
            with self._aside(start, slips):
                shares.append(self._pair.free.dwell(start, frame, frame, places, wanted)[0])
        return bool(np.all(shares, axis=0).mean() > 0.5)

    @contextmanager
    def _aside(self, start: Snapshot, slips: Mapping[int, Slips]) -> Iterator[None]:
        """Lends the twin out, and then puts it back as it was."""
        twin = self._pair.free
        now, counted = twin.game.snapshot(), twin.game.cpu.probe.runs(self.places)
        with twin.slipping(slips):
            twin.restore(start)
            yield
        twin.restore(now)
        self._runs[1] += twin.game.cpu.probe.runs(self.places) - counted

    def is_more_than_luck(self) -> bool:
        """Whether the twin differed nearly all the time, though the old build does not hang on a few cycles here.

        Where luck decides, the old build changes as much if it is nudged, whether that is forwards or back.
        """
        if self.is_luck is None:
            self.is_luck = self._is_luck()
        return not self.is_luck

    def _is_luck(self) -> bool:
        kept = self._games[0]
        wrong = self._wrong * (self._wrong_frames >= MOSTLY)
        misheard = self.voices.misheard * (self.voices.misheard >= MOSTLY)
        if not (wrong or misheard):
            return True
        made = (self._slips[frame - 1] for frame in self.frames if frame - 1 in self._slips)
        correction = abs(sum(map(in_all, made))) // len(self.frames)
        nudge = max(correction, round(_NUDGE * frame_clocks(kept)))
        before = self.frames.start - 1 - self._lag
        start = self._old.state_after(before, then=before + 2 * STRETCH)
        self._old.twin.restore(start)
        return all(self._is_upset(start, clocks, wrong / 4, misheard / 4) for clocks in (nudge, -nudge))

    def _is_upset(self, start: Snapshot, clocks: int, wrong: float, misheard: float) -> bool:
        """Whether that nudge has the old build differ in so many pixels, and in so many frames' sound."""
        old = self._old
        game, told = old.twin.game, self.voices.steered[0]
        with old.twin.slipping(dict.fromkeys(range(start.frame, start.frame + STRETCH), slip_at_once(clocks))):
            for played, frame in enumerate(self.frames, 1):
                old.play_to(start.frame + played)
                told = told_after(told, game.machine.sound_writes())
                misheard -= told != self.voices.steered[played]
                if frame in self._pictures:
                    marks = differing(self._pictures[frame], game.machine.pixels, self._rules.at(frame).masks)
                    wrong -= int(np.count_nonzero(marks))
                if max(wrong, misheard) <= 0:
                    break
            old.twin.restore(start)
        return max(wrong, misheard) <= 0
