"""The Python side of `steering`, reached as `probe.helm`."""

from machines.common.probe import records as r
from machines.common.probe.records import MOST_SLIPS, SCORE, Helm
from machines.common.probe.slips import NO_SLIPS, Slips, pass_score, set_slips, take_slips
from machines.common.record import State

_MOST_TIMELESS, _LONGEST_LOAD = 256, 1 << 19  # instructions


class Steering:
    def __init__(self, state: State, helm: Helm) -> None:
        self._state, self._helm = state, helm
        self._slips = helm.slips

    def slip(self, slips: Slips) -> None:
        """Sets the slips for the next frame. Any that are left from the last frame are dropped."""
        set_slips(self._state, slips)

    def lead(self) -> None:
        self._helm.task |= r.LEAD

    def stop(self) -> None:
        self._helm.task = self._helm.is_held = 0

    def follow(self, frame_clocks: int) -> None:
        h = self._helm
        h.task, h.frame_clocks = r.FOLLOW, frame_clocks
        h.last_entry = min(SCORE, 1 << (2 * frame_clocks).bit_length()) - 1
        h.due = h.at = h.scored = h.misses = h.matches = h.away_until = h.slip_count = h.parked_at = h.sure_until = 0
        self.expect(None)

    def expect(self, late: int | None) -> None:
        """By how many frames the follower would by itself be late at the end of the wait that it is now in, if any."""
        h, may_be_longer = self._helm, late is not None and late >= 0
        h.most_timeless, h.most_slips = (_LONGEST_LOAD,) * 2 if may_be_longer else (_MOST_TIMELESS, MOST_SLIPS)
        h.slips_left, h.may_park = h.most_slips, late is not None and late < 0

    def take_score(self, leader: "Steering", later: int) -> None:
        """Adds what the leader has run since it was last asked, moved by so many clocks."""
        pass_score(leader._state, self._state, later)

    def take_slips(self) -> Slips:
        """After each frame: the slips that the follower has made in it."""
        return self._slips[:count].copy() if (count := take_slips(self._state)) else NO_SLIPS
