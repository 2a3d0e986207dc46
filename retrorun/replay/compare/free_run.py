"""A steered run, and the twin that runs free beside it."""

from dataclasses import replace

import numpy as np

from machines.common.probe.reading import Level
from machines.common.probe.slips import in_all
from machines.common.record import I64, Marks
from retrorun.replay.compare.gaps import Gap, cuts_a_tone, keeps_pace, loses_nothing, shows_nothing_new
from retrorun.replay.compare.standing import Standing
from retrorun.replay.compare.steering import Debt
from retrorun.replay.compare.take import Take
from retrorun.replay.compare.voices import Told
from retrorun.session.session import Session


class Pair:
    """The twin begins as `before`, the take that steering mends, was at about that frame."""

    def __init__(self, steered: Take, before: Take, frame: int) -> None:
        self.take, self.free = steered, steered.twin_of(replace(steered.case, slips={}))
        start = before.bookmarks.latest(frame)
        self.free.restore(start)
        steered.stand_in.go_to(start.frame, afresh=True)
        self.free.game.cpu.probe.start(Level.INSTRUCTIONS)
        self.frame = start.frame
        self.told = [_told_in(take, 0, start.frame) for take in (steered, before)]
        self.differing = Standing(steered.game.machine.pixels)
        self.lag = _Lag(steered, 0)
        for each in range(1, start.frame + 1):
            self.lag.end_frame(each, 0, steered.trace.pictures[each])
        self.calm_places = steered.game.cpu.probe.places_run()  # those that may come at a steady beat

    def kept(self) -> Session:
        """The steered game at this frame."""
        take = self.take
        return take.game if take.game.frame == self.frame else take.stand_in.go_to(self.frame)

    def sort_code(self, places: I64, has_run: Marks, is_busy: Marks) -> None:
        """Going by the last stretch. Busy code keeps no beat, so the twin need not count it."""
        probe = self.take.game.cpu.probe
        self.calm_places = places[has_run > is_busy]
        is_overlooked = np.zeros(0x10000, bool)
        is_overlooked[probe.addresses(places[is_busy])] = True
        is_overlooked[probe.addresses(self.calm_places)] = False
        self.free.game.cpu.probe.overlook(is_overlooked)

    def let_go(self) -> None:
        self.free.restore(self.kept().snapshot())
        self.lag, self.told[1] = _Lag(self.take, self.frame), self.told[0]

    def skip_to(self, frame: int) -> None:
        self.told[0] = self.told[0] | _told_in(self.take, self.frame + 1, frame)
        self.frame = frame
        self.let_go()
        self.differing.clear()

    def crosses(self, gap: Gap, seen_until: int) -> bool:
        """Plays through a gap. Returns whether it was only dead time."""
        if not gap.is_allowed or cuts_a_tone(gap, self.take):
            return False
        start, checks = self.free.game.snapshot(), [keeps_pace]
        if gap.last + gap.frames_cut >= seen_until:
            checks.append(shows_nothing_new if gap.frames_cut else loses_nothing)
        for check in checks:
            self.free.restore(start)
            if not check(gap, self.take, self.free):
                return False
        self.skip_to(min(gap.last + 1, self.take.trace.frames))
        return True


class _Lag:
    """How far the twin is ahead or behind, unless a wait has made that up."""

    def __init__(self, steered: Take, since: int) -> None:
        self._steered, self._debt, self.since = steered, Debt(steered.game), since
        self._writes_owed = 0  # to the sound chip
        self._unlike = 0  # frames running
        self.has_shown = self._has_stood = False
        self._seen: set[int] = set()
        self._moved_on = -2  # the last frame in which both did, from a picture that had stood

    def end_frame(self, frame: int, more_writes: int, theirs: int) -> None:
        """`theirs` is the hash of the twin's picture."""
        debt, ours = self._debt, self._steered.trace.pictures[frame]
        debt.add(in_all(slips[frame - 1]) if frame - 1 in (slips := self._steered.case.slips) else 0)
        self._writes_owed += more_writes
        self._unlike = self._unlike + 1 if theirs != ours or self._writes_owed else 0
        if self._has_stood and self._seen.isdisjoint((ours, theirs)):
            self._moved_on = frame
        self._has_stood = ours in self._seen
        # Both have left the loop and come to new pictures together, so the loop only waited.
        if not debt.is_growing and frame - self._moved_on <= 1:
            debt.frames = 0
        self.has_shown |= debt.is_large and self._unlike > 1
        self._seen.update((ours, theirs))


def _told_in(take: Take, first: int, last: int) -> Told:
    writes = take.run.writes
    assert writes
    start = sum(writes.counts[:first])
    words = np.array(writes.words[start : start + sum(writes.counts[first : last + 1])])[::-1]
    registers, latest = np.unique(words >> 8, return_index=True)
    return dict(zip(registers.tolist(), words[latest].tolist(), strict=True))
