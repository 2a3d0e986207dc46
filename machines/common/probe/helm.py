"""The Python side of `steering`, reached as `probe.helm`."""

from machines.common.probe import records as r
from machines.common.probe.records import MOST_SLIPS, SCORE, Helm
from machines.common.probe.slips import NO_SLIPS, Slips

_MOST_TIMELESS, _LONGEST_LOAD = 256, 1 << 19  # instructions


class Steering:
    def __init__(self, helm: Helm) -> None:
        self._helm = helm

    def slip(self, slips: Slips | None) -> None:
        """Sets the slips for the next frame. Any that are left from the last frame are dropped."""
        h = self._helm
        h.task &= r.LEAD
        if slips is not None and len(slips):
            h.task |= r.SLIP
            h.slips[: len(slips)] = slips
            h.at, h.slip_count, h.due, h.began = 0, len(slips), slips[0, 0], 0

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
        """Before each frame: by how many the follower would by itself be late at the end of this wait, if it is one."""
        h, may_be_longer = self._helm, late is not None and late >= 0
        h.most_timeless, h.slips_left = (_LONGEST_LOAD,) * 2 if may_be_longer else (_MOST_TIMELESS, MOST_SLIPS)
        h.may_park = late is not None and late < 0

    def take_score(self, leader: "Steering", later: int) -> None:
        """Adds what the leader has run since it was last asked, moved by so many clocks."""
        ours, theirs = self._helm, leader._helm
        size, scored = ours.last_entry + 1, ours.scored
        entries, theirs.scored = theirs.score[max((count := theirs.scored) - size, 0) : count], 0
        if later:
            entries[:, 0] += later
        start, scored = scored % size, scored + len(entries)
        if (beyond := start + len(entries) - size) > 0:
            ours.score[:beyond], entries = entries[-beyond:], entries[:-beyond]
        ours.score[start : start + len(entries)] = entries
        ours.scored = scored
        if ours.at < scored - size:
            ours.at = scored - size

    def take_slips(self) -> Slips:
        """The slips that the follower has made since it was last asked."""
        h = self._helm
        if not h.slip_count:
            return NO_SLIPS
        slips, h.slip_count = h.slips[: min(h.slip_count, MOST_SLIPS)].copy(), 0
        h.is_merging, h.slipped_to = 0, -1
        return slips
