"""What a steered run and its free twin tell the sound chip in one stretch, and how that differs."""

from collections.abc import Mapping

import numpy as np

from machines.common.probe.slips import Slips
from machines.common.record import U32
from retrorun.replay.compare.pitch import LONGEST_SWING, other_paces, other_pitches
from retrorun.replay.compare.steering import frame_clocks
from retrorun.replay.results.writes import Writes
from retrorun.session.session import Session

Told = dict[int, int]  # the last word that each register of the sound chip was given


def told_after(told: Told, words: U32) -> Told:
    return told | {word >> 8: word for word in words.tolist()} if len(words) else told


class Voices:
    """The steered game comes first. `told` is kept up to date for both."""

    def __init__(self, games: tuple[Session, Session], told: list[Told], slips: Mapping[int, Slips]) -> None:
        self._game, self._free, self._told, self._slips = games[0], games[1].machine, told, slips
        self._probe, self._first = self._game.cpu.probe, self._game.frame + 1
        self._writes = Writes(), Writes()
        self._clocks = [self._probe.frame_start]  # at which each frame began
        self._heard: list[int] = []  # frames
        self.steered = [told[0]]  # by frame
        self.misheard = 0  # frames

    def add_frame(self, frame: int, is_heard: bool) -> int:
        """Returns how many more writes were heard of the steered game than of the twin."""
        kept, free, told = self._game.machine, self._free, self._told
        ours = self._writes[0].add_frame(kept) if is_heard else kept.sound_writes()
        theirs = self._writes[1].add_frame(free) if is_heard else free.sound_writes()
        told[:] = told_after(told[0], ours), told_after(told[1], theirs)
        self._clocks.append(self._probe.frame_start)
        self.steered.append(told[0])
        if not is_heard:
            return 0
        self._heard.append(frame)
        self.misheard += told[0] != told[1]
        return len(ours) - len(theirs)

    def is_out_of_tune(self) -> bool:
        if not any(frame - 1 in self._slips for frame in self._heard):
            return False
        words = [np.asarray(writes.words) for writes in self._writes]
        if not len(repeated := np.flatnonzero(np.bincount(words[0] >> 8) > 2)):
            return False
        times = [writes.times() for writes in self._writes]
        for register in repeated.tolist():
            its = [each >> 8 == register for each in words]
            (old, was), (new, now) = ((times[side][its[side]], words[side][its[side]] & 0xFF) for side in (0, 1))
            length = min(len(was), len(now))
            alike = int(np.append(was[:length] == now[:length], False).argmin())
            # Only writes that are quicker than the frames make a tone or a sweep.
            if alike < 3 or min(np.diff(new[:alike]).min(), np.diff(old[:alike]).min()) >= LONGEST_SWING:
                continue
            new, old, is_level = new[:alike], old[:alike], register in self._free.sound_levels
            for first, last, _ in other_pitches(new, old, was[:alike]) if is_level else other_paces(new, old):
                start, end = old[np.searchsorted(new, (first, last))]
                if self._was_steered(start, end, last - first - (end - start)):
                    return True
        return False

    def _was_steered(self, start: float, end: float, longer: float) -> bool:
        """Whether slips between these times are what keeps a tone from being longer. Luck may choose a pitch too."""
        steered = 0
        for index, frame in enumerate(self._heard, -1):  # as in `Writes.times`
            if (slips := self._slips.get(frame - 1)) is not None:
                began, ended = self._clocks[frame - self._first :][:2]
                times = index + (slips[:, 0] - began) / (ended - began)
                steered += int(slips[(start <= times) & (times <= end), 1].sum())
        return abs(steered / frame_clocks(self._game)) > abs(longer) / 4
