"""The rule for pictures: a difference is excused only where it is shown to be timing.

A pixel that the other build does not show there within a frame is a suspect. It is excused if it is brief, and if
the other build had that colour there for about as long, though the beam did not happen to pass.
"""

from collections import deque
from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from machines.common.dwell import MOST_PIXELS, WHOLE
from machines.common.record import I32, Marks
from retrorun.replay.compare.alignment import HALF_SECOND, Alignment, Wait
from retrorun.replay.compare.changes import BRIEF, Flicker
from retrorun.replay.compare.grouping import Groups, grown
from retrorun.replay.compare.patches import box_of
from retrorun.replay.compare.patience import Patience
from retrorun.replay.compare.reel import REACH, PlayedReel, Reel
from retrorun.replay.compare.strain import COMMON, COMMON_WITHIN, Strain
from retrorun.replay.compare.unlike import Unlikeness
from retrorun.replay.language.steps import Box
from retrorun.replay.results.trace import Pixels

# By how much longer one build may have had a colour than the other: within one frame, and within the frames around.
_CLOSE, _ABOUT = WHOLE * 15 // 100, WHOLE * 60 // 100
_FEW = 64  # pixels
SPECK = 8000  # so small a part of the screen: two cycles of a VIC-20's beam
_MOST_GLANCES = 7  # in a row


class Unknown(Exception):
    """The pictures differ, and only a hash of the old one is known."""


class _Side(NamedTuple):
    reel: Reel
    frame: int
    moved: bool  # in this step

    @property
    def hash(self) -> int:
        return self.reel.hashes[self.frame]

    def near(self, frames: int) -> Sequence[int]:
        return self.reel.hashes[max(0, self.frame - frames) : self.frame + frames + 1]

    def at(self, offset: int) -> Pixels | None:
        return self.reel.picture(self.frame + offset)

    @property
    def picture(self) -> Pixels:
        if (picture := self.at(0)) is None:
            raise Unknown
        return picture


class PictureRule:
    """Give it the steps whose hashes differ, in order. Where `groups` has a change, nothing needs a closer look."""

    def __init__(self, new: PlayedReel, old: Reel, in_step: Callable[[int], bool], groups: Groups) -> None:
        self._new, self._old, self._in_step, self._groups = new, old, in_step, groups
        self._can_look = new.take.has_beam and isinstance(old, PlayedReel)
        self.excused = 0  # steps
        self.late = 0  # of those, the ones that show a picture of the frame before or after
        self._suspects: deque[Marks] = deque(maxlen=BRIEF - 1)  # of the steps just before
        self._last_step = self._glances = self._next_length_check = self._speck_until = 0
        self._patience = Patience(len(new.take.game.machine.pixels))
        self._last_was_wrong = self._is_checkpoint = False
        self._lasting: Marks | None = None  # a change that has stood still, and needs no more than a glance
        self._compared: tuple[Pixels, Pixels, Unlikeness] | None = None  # lately
        self._torn: tuple[list[tuple[int, Box]], ...] = [], []  # in each build: frames with suspects that were excused
        self.strain = Strain()
        self.awaits_proof = False  # by steering, which makes a closer look needless

    def follow(self, alignment: Alignment, equal: Marks) -> None:
        """Before the first step, and whenever the path has grown."""
        self._alignment, self._equal, self._waits = alignment, equal, deque(alignment.waits)

    def wrong(self, step: int, masks: Sequence[Box], *, is_checkpoint: bool) -> Marks | None:
        path = self._alignment
        new, old = (
            _Side(reel, int(frames[step]), frames[step] != frames[step - 1])
            for reel, frames in ((self._new, path.new), (self._old, path.old))
        )
        if step != self._last_step + 1:
            self._suspects.clear()
            self._last_was_wrong, self._lasting = False, None
        self._last_step, self._is_checkpoint = step, is_checkpoint
        if self._last_was_wrong and new.moved and old.moved:
            if self._lasting is not None and np.array_equal(self._differing(new, old, masks), self._lasting):
                return self._lasting
            if (wrong := self._glance(new, old, masks)) is not None:
                return wrong
        self._glances = 0
        new.at(1), old.at(1)  # before `_in_step` takes the builds past them
        # Builds whose CPUs have kept in step have no reason to be a frame apart.
        leeway = int(path.leeway[step]) or int(self._can_look and not self._in_step(new.frame))
        suspects = [self._unshown(ours, theirs, step, leeway) for ours, theirs in ((new, old), (old, new))]
        if leeway and self._has_one_lag(step) and self._is_lone(step):
            suspects = self._with_other_lengths(suspects, new, old, step)
        found = [marks for marks in suspects if marks is not None]
        for marks in found:
            _cleared(marks, masks)
        wrong = self._judge(suspects, found, new, old, step, leeway) if found else None
        if not found:
            self._suspects.clear()
        if wrong is None:
            self._note_excuse(new, old, step, leeway, masks)
        self._last_was_wrong = wrong is not None
        is_lasting = wrong is not None and len(self._suspects) == BRIEF - 1 and np.array_equal(wrong, self._suspects[0])
        self._lasting = wrong if is_lasting else None
        return wrong

    def _glance(self, new: _Side, old: _Side, masks: Sequence[Box]) -> Marks | None:
        """All that differs, if that only carries on changes that have gone on for a while."""
        if self._is_checkpoint or self._glances == _MOST_GLANCES or not self._groups.has_old_change():
            return None
        differs = self._differing(new, old, masks)
        if not self._groups.is_carried_on_by(differs):
            return None
        self._glances, self._lasting = self._glances + 1, None
        self._suspects.append(differs)
        return differs

    def flicker(self) -> Flicker | None:
        """Each instance is brief and explained, but a player would see that there are so many."""
        new, old = self._torn
        for often, seldom in (new, old), (old, new):
            if len(often) > 3 * len(seldom) + COMMON:
                for (first, box), (last, _) in zip(often, often[COMMON - 1 :], strict=False):
                    if last - first < COMMON_WITHIN:
                        return Flicker(first, often[-1][0], len(new), len(old), box)
        return None

    def is_strained_in_both(self) -> bool:
        """Then looking further would show neither to flicker more."""
        return min(map(len, self._torn)) >= COMMON and not self.flicker() and self.strain.is_doubtful

    def _unlike(self, one: _Side, other: _Side) -> Unlikeness:
        """It is shared, so it must not be written to. A reel gives the same array while a picture stands."""
        new, old = (one.picture, other.picture) if one.reel is self._new else (other.picture, one.picture)
        if not (self._compared and self._compared[0] is new and self._compared[1] is old):
            self._compared = new, old, Unlikeness.of(new, old)
        return self._compared[2]

    def _differing(self, new: _Side, old: _Side, masks: Sequence[Box] = ()) -> Marks:
        marks = self._unlike(new, old).marks
        return _cleared(marks.copy(), masks) if masks else marks

    def _note_excuse(self, new: _Side, old: _Side, step: int, leeway: int, masks: Sequence[Box]) -> None:
        if masks and new.hash not in old.near(leeway):  # the hashes may differ only because the masks do
            if not self._differing(new, old, masks).any():
                return
        if self._has_one_lag(step) and not (self.strain.is_doubtful and self._groups):
            differs = self._differing(new, old, masks)
            is_torn = any(torn and torn[-1][0] == new.frame for torn in self._torn)
            self.strain.add(step, (new.picture, old.picture), differs, is_torn=is_torn)
        self.excused += 1
        self.late += new.moved and old.moved and new.hash in old.near(1)

    def _has_one_lag(self, step: int) -> bool:
        """Whether both builds' pictures are known around here, and no wait makes their order uncertain."""
        near = self._alignment.leeway[max(step - REACH, 0) : step + REACH + 1]
        return isinstance(self._old, PlayedReel) and bool(near.max() <= 1)

    # Suspects

    def _unshown(self, ours: _Side, theirs: _Side, step: int, leeway: int) -> Marks | None:
        if not ours.moved:
            return None
        path, offsets = self._alignment, range(-leeway, leeway + 1)
        if leeway > 1:  # the other build's frame may be at any lag that this stretch has
            lag, sign = int(path.new[step] - path.old[step]), 1 if ours.reel is self._new else -1
            ends = sorted(sign * (lag - int(bound[step])) for bound in (path.least_lag, path.most_lag))
            offsets = range(max(min(ends[0], 0) - 1, -leeway), min(max(ends[1], 0) + 1, leeway) + 1)
        if ours.hash in theirs.reel.hashes[max(0, theirs.frame + offsets.start) : theirs.frame + offsets.stop]:
            return None
        wait = None if theirs.moved else self._wait_at(step)
        if wait and self._comes_again(ours, theirs, wait):
            return None
        picture, own = ours.picture, theirs.picture
        unshown, seen = self._unlike(ours, theirs).copy(), own
        for other in map(theirs.at, offsets):
            if other is not None and other is not seen and other is not own:
                unshown.narrow(picture, seen := other)
        if wait and (area := self._moving_on(ours, theirs, step)):
            return unshown.marks if _cleared(unshown.marks, [area]).any() else None
        return unshown.marks if unshown.rows.any() else None

    def _wait_at(self, step: int) -> Wait | None:
        while self._waits and self._waits[0].end <= step:
            self._waits.popleft()
        return self._waits[0] if self._waits and self._waits[0].first <= step else None

    def _comes_again(self, ours: _Side, theirs: _Side, wait: Wait) -> bool:
        """In the spare frames of a longer wait, what blinked in both may blink again."""
        path = self._alignment
        own, other = (path.new, path.old) if ours.reel is self._new else (path.old, path.new)
        earlier = (
            ours.reel.hashes[own[wait.first - 1] : ours.frame],
            theirs.reel.hashes[other[wait.first - 1] : theirs.frame],
        )
        return all(ours.hash in hashes for hashes in earlier)

    def _moving_on(self, ours: _Side, theirs: _Side, step: int) -> Box | None:
        """Where a thing may be by now that was moving when the shorter wait ended, and moves on in the longer."""
        other = self._alignment.old if ours.reel is self._new else self._alignment.new
        stands = bytes(each == ours.hash for each in ours.near(BRIEF - 1)).count(b"\1" * BRIEF)
        if stands or self._last_was_wrong or step - np.searchsorted(other, theirs.frame) > HALF_SECOND:
            return None
        before = np.any([_changed(ours, -back) for back in range(1, BRIEF)], axis=0)
        most = max(np.count_nonzero(_changed(theirs, -back)) for back in range(BRIEF))
        return grown(box_of(before)) if before.any() and np.count_nonzero(_changed(ours, 0)) <= 2 * most else None

    def _is_lone(self, step: int) -> bool:
        return bool(self._equal[step - 1] and self._equal[step + 1 : step + 2].all())

    def _with_other_lengths(
        self, suspects: list[Marks | None], new: _Side, old: _Side, step: int
    ) -> list[Marks | None]:
        """Adds pixels whose colour lasts a frame longer in one build. The leeway would hide a longer flash."""
        places = np.flatnonzero(self._differing(new, old))
        if len(places) < _FEW // 4 or (step < self._next_length_check and len(places) < new.picture.size // 50):
            return suspects
        places = places[:: len(places) // _FEW + 1]
        pictures = [[side.at(offset) for offset in range(-REACH, REACH + 1)] for side in (new, old)]
        around = [np.array([p.ravel()[places] for p in each if p is not None]) for each in pictures]
        for index, side in enumerate((new, old)):
            colours = side.picture.ravel()[places]
            ours, theirs = around[index] == colours, around[1 - index] == colours
            longer = places[(ours.sum(0) > theirs.sum(0)) & ~ours[0] & ~ours[-1]]
            if len(longer):
                self._next_length_check = step + 25
                marks = suspects[index] = (
                    np.zeros(new.picture.shape, bool) if suspects[index] is None else suspects[index]
                )
                assert marks is not None
                marks.ravel()[longer] = True
        return suspects

    # Excuses

    def _judge(
        self, suspects: list[Marks | None], found: list[Marks], new: _Side, old: _Side, step: int, leeway: int
    ) -> Marks | None:
        wrong = found[0] | found[-1]
        if not self._can_look:
            return wrong if wrong.any() else None
        lasting = reduce(and_, self._suspects, wrong) if len(self._suspects) == BRIEF - 1 else np.zeros_like(wrong)
        self._suspects.append(wrong)
        # A tear that stays is a change, unless it is no more than a speck.
        is_speck = np.count_nonzero(wrong) <= wrong.size // SPECK
        if (
            is_speck
            and len(self._suspects) > 1
            and step < self._speck_until
            and np.array_equal(wrong, self._suspects[-2])
        ):
            return None
        if not self._patience.is_resting(step):
            doubtful = _cleared(wrong.copy() if is_speck else wrong > lasting, self._groups.known(new.frame))
            if doubtful.any():
                wrong = wrong > self._excused(suspects, doubtful, new, old, step, leeway)
        if wrong.any():
            return wrong
        self._speck_until = step + 2 * BRIEF if is_speck and lasting.any() else 0
        for torn, marks in () if is_speck else zip(self._torn, suspects, strict=True):
            if marks is not None and marks.any():
                torn.append((new.frame, box_of(marks)))
        return None

    def _excused(
        self, suspects: list[Marks | None], doubtful: Marks, new: _Side, old: _Side, step: int, leeway: int
    ) -> Marks:
        """Of the doubtful pixels. Under strain the run cannot pass as it is, so not all of them need be shown."""
        may_trust = self.strain.is_doubtful and not self._is_checkpoint
        if self.awaits_proof or (may_trust and self._patience.trusts(step, doubtful)):
            return doubtful
        unexplained = self._unexplained([None if s is None else s & doubtful for s in suspects], new, old, leeway)
        self._patience.note(step, doubtful, is_explained=not unexplained.any())
        return doubtful > unexplained

    def _unexplained(self, suspects: list[Marks | None], new: _Side, old: _Side, leeway: int) -> Marks:
        parts = [
            (np.flatnonzero(marks), side) for marks, side in zip(suspects, (new, old), strict=True) if marks is not None
        ]
        places = np.concatenate([at for at, _ in parts])
        colours = np.concatenate([side.picture.ravel()[at] for at, side in parts])
        is_new = np.concatenate([np.full(len(at), side is new) for at, side in parts])
        order = np.argsort(places, kind="stable")
        unexplained = np.zeros(new.picture.shape, bool)
        # If a few of many have no excuse, the rest need no look.
        batches = [order[start : start + MOST_PIXELS] for start in range(0, len(order), MOST_PIXELS)]
        for batch in [order[len(order) // 2 :][:_FEW]] * (len(order) > 16 * _FEW) + batches:
            lacking = batch[~self._explained(places[batch], colours[batch], is_new[batch], new, old, leeway)]
            unexplained.ravel()[places if len(lacking) and len(order) > 16 * _FEW else places[lacking]] = True
            if len(lacking):
                break
        return unexplained

    def _explained(
        self, places: NDArray[np.intp], colours: Pixels, is_new: Marks, new: _Side, old: _Side, leeway: int
    ) -> Marks:
        def dwells(frames: int, chosen: Marks) -> tuple[I32, I32]:
            """In the build that showed each pixel, and in the other."""
            in_new, in_old = (
                cast(PlayedReel, side.reel).dwell(
                    side.frame - frames, side.frame + frames, places[chosen], colours[chosen]
                )
                for side in (new, old)
            )
            return np.where(is_new[chosen], in_new, in_old), np.where(is_new[chosen], in_old, in_new)

        ours, theirs = dwells(0, np.ones(len(places), bool))
        explained: Marks = (theirs[0] > 0) & (ours[0] - theirs[0] <= _CLOSE)
        if leeway and not explained.all():
            ours, theirs = dwells(leeway + 1, ~explained)
            longer = ours[leeway - 1 : leeway + 4].sum(axis=0) - theirs.sum(axis=0)
            explained[~explained] = theirs[1:-1].any(axis=0) & (longer <= _ABOUT)
        return explained


def differing(ours: Pixels, theirs: Pixels, masks: Sequence[Box]) -> Marks:
    """Where two pictures, in colour values or RGB, differ outside the masks."""
    return _cleared((ours != theirs).any(axis=2) if ours.ndim == 3 else ours != theirs, masks)


def _cleared(marks: Marks, boxes: Sequence[Box]) -> Marks:
    """The same array, with nothing marked in these boxes."""
    for box in boxes:
        marks[box.area] = False
    return marks


def _changed(side: _Side, offset: int) -> Marks:
    """The pixels that a frame changed."""
    now, before = (side.at(max(at, -side.frame)) for at in (offset, offset - 1))
    if now is None or before is None:
        raise Unknown
    return differing(now, before, ())
