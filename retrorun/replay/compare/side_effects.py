"""What a rebuild's timing does by itself, which steering would hide.

Left alone, a build may lose a race and play another game, and that is no fault. But it may also show a split in
another place, play a tone at another pitch, fall behind, or go wrong every time. So a twin is let go from the steered
run again and again, for a few frames each time, and watched for those.
"""

from collections import deque
from collections.abc import Generator, Iterator
from operator import ne

from machines import Failure
from retrorun.replay.compare.beat import Beat
from retrorun.replay.compare.free_run import Pair
from retrorun.replay.compare.gaps import FEW, Gap, gaps_at
from retrorun.replay.compare.steering import lag_at, wait_frames
from retrorun.replay.compare.stretch import STRETCH, Stretch
from retrorun.replay.compare.take import Take
from retrorun.replay.play.player import LONGEST_PRESS

_REMEMBERED = 4  # stretches, in which an effect that has now been shown may have begun
_MOST_STRAYED = 0.125  # of the frames. A run that differs from the old one more often will probably fail anyway


class SideEffects:
    """It watches the steered run as that is first played where it can, which saves playing it again.

    `before` is the take that steering mends, and `first_change` is that take's.
    """

    def __init__(self, steered: Take, before: Take, first_change: int, old: Take) -> None:
        self._take, self._before, self._old = steered, before, old
        # Until its first change, a run with no steering has been seen to have no such effect.
        self._seen_until = 0 if before.case.slips else first_change
        self._gaps: deque[Gap] = deque()
        self._waits_known = self._last_gap = self._strayed = 0
        self._is_over = False
        self._work = self._watch()
        self.let_go_at: int | None = None  # the frame from which to leave the steered build alone, to see one

    def keep_up(self) -> bool:
        """Call it after every frame of the steered run, or after none. Returns whether it has found one."""
        next(self._work, None)
        return self.let_go_at is not None

    def finish(self) -> bool:
        """The same, once that run has ended."""
        self._is_over = True
        return self.keep_up()

    def _watch(self) -> Iterator[None]:
        """Yields whenever it needs another frame of the steered run."""
        take = self._take
        yield from self._reach(self._seen_until + STRETCH)  # steering is given up there, if it does not help
        yield from self._pass_waits(self._seen_until)
        anchors = zip(self._before.trace.anchors, take.trace.anchors, strict=False)
        parted = (ours.began for ours, theirs in anchors if ours != theirs)
        first = min([self._seen_until, *parted, *(gap.first for gap in self._gaps)])
        pair = Pair(take, self._before, first - _REMEMBERED * STRETCH)
        let_go = deque([0], maxlen=_REMEMBERED)
        try:
            self.let_go_at = yield from self._stretches(pair, let_go)
        except Failure:
            self.let_go_at = let_go[-1]

    def _stretches(self, pair: Pair, let_go: deque[int]) -> Generator[None, None, int | None]:
        take, gaps, beat = self._take, self._gaps, Beat()
        before: Stretch | None = None
        while True:
            yield from self._rest_if_astray(pair.frame)
            yield from self._pass_waits(last := pair.frame + STRETCH)
            if gaps and gaps[0].first - 1 <= pair.frame:
                if not pair.crosses(gaps.popleft(), self._seen_until):
                    return let_go[-1]
                let_go.append(pair.lag.since)
                continue
            last = min(last, gaps[0].first - 1) if gaps else last
            if take.trace.frames > pair.frame:
                yield from self._reach(last)
            stretch = Stretch(pair, self._old, is_live=not self._is_over and take.trace.frames == pair.frame)
            while pair.frame < last:
                stretch.prepare()
                yield from self._reach(pair.frame + 1)
                if take.trace.frames <= pair.frame:
                    break
                stretch.play(is_last=pair.frame + 1 == last)
            if not stretch.frames:
                return None
            beat.add(stretch.places, *stretch.finish())
            if stretch.voices.is_out_of_tune() or pair.lag.has_shown:
                return let_go[-1]
            # It takes two stretches running, so it is enough to ask about every other one.
            is_unlucky = before and not before.is_luck and stretch.is_more_than_luck() and before.is_more_than_luck()
            if stretch.is_torn or is_unlucky:
                return list(let_go)[-2:][0]
            # With no slips the builds take the same time, so it can only be luck.
            if beat.is_lost and self._has_slips(range(pair.frame + 1 - _REMEMBERED * STRETCH, pair.frame + 1)):
                return let_go[0]
            before = stretch
            # A timer that was started at another time may show only much later, so the twin goes on if it can.
            if pair.differing.frames or stretch.is_more_than_luck():
                pair.let_go()
                if not self._has_slips(stretch.frames) and (yield from self._skip_while_alike(pair)):
                    beat, before = Beat(), None
                    let_go.extend([pair.frame] * _REMEMBERED)
            let_go.append(pair.lag.since)

    def _skip_while_alike(self, pair: Pair) -> Generator[None, None, bool]:
        """A twin that has just been let go is the steered game until the next slip. Returns whether that is far."""
        frame, take = pair.frame, self._take
        while True:
            yield from self._pass_waits(frame + STRETCH)
            yield from self._reach(frame + STRETCH)
            if frame + STRETCH > take.trace.frames or self._has_slips(range(frame + 1, frame + STRETCH + 1)):
                break
            frame += STRETCH
        if frame == pair.frame:
            return False
        pair.skip_to(frame)
        return True

    def _has_slips(self, frames: range) -> bool:
        return any(frame - 1 in self._take.case.slips for frame in frames)

    def _reach(self, frame: int) -> Iterator[None]:
        while not self._is_over and self._take.trace.frames < frame:
            yield

    def _rest_if_astray(self, frame: int) -> Iterator[None]:
        """Until the steered run has been judged."""
        new, old = self._take.trace, self._old.trace
        first, lag = max(frame - STRETCH, 0), lag_at(frame, new, old)
        self._strayed += sum(map(ne, new.pictures[first:frame], old.pictures[first - lag : frame - lag]))
        while not self._is_over and self._strayed > STRETCH + _MOST_STRAYED * frame:
            yield

    def _pass_waits(self, frame: int) -> Iterator[None]:
        """Lets the steered run get through each wait that may begin by this frame, and learns its gaps."""
        new, old = self._take.trace, self._old.trace
        for due in old.anchors[self._waits_known :]:
            index = self._waits_known
            if index >= len(new.anchors) and due.began + lag_at(new.frames, new, old) > frame + LONGEST_PRESS:
                return
            while index >= len(new.anchors):
                if self._is_over:
                    return
                yield
            yield from self._reach(wait_frames(new.anchors[index]).stop)
            self._waits_known += 1
            for gap in gaps_at(self._take, index, self._last_gap):
                self._gaps.append(gap)
                self._last_gap = gap.last
                yield from self._reach(gap.last + gap.frames_cut + FEW + 1)
