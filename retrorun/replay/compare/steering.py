"""Runs the new build on the old one's clock.

A few cycles can decide which pass of a loop sees a key, or which instruction an interrupt comes before, and then the
play goes another way. So the new CPU is held or hurried to reach each instruction when the old one did. If the play is
then the same and the correction was small, the builds differ only in their timing.
"""

from bisect import bisect_right
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from math import copysign
from operator import attrgetter
from typing import NamedTuple, Protocol

from machines.common.probe.helm import Steering
from machines.common.probe.reading import Level
from machines.common.probe.slips import NO_SLIPS, Slips, furthest, in_all
from retrorun.replay.compare.judgement import Judgement
from retrorun.replay.compare.take import Take
from retrorun.replay.results.trace import Anchored, Trace
from retrorun.session.session import Session

# The most correction, in frames: so much at once, and so much more for each frame that passes.
_AT_ONCE, _EACH_FRAME = 0.25, 0.02
_MOST_SLIPS = 4 << 20


class Start(NamedTuple):
    frame: int
    is_late: bool = False  # the builds fell out of step long before, and all that came of it has been excused


class Follower(Protocol):
    game: Session
    trace: Trace

    def step(self) -> bool: ...


def frame_clocks(game: Session) -> int:
    return round(game.cpu.probe.clock_rate / game.machine.frame_rate)


class Debt:
    """The correction that has been made, in frames, less what is too little to notice."""

    def __init__(self, game: Session) -> None:
        self.frame_clocks = frame_clocks(game)
        self.frames = 0.0
        self.is_growing = False

    def add(self, clocks: int) -> None:
        """Of one frame."""
        correction = clocks / self.frame_clocks
        self.is_growing = abs(correction) > _EACH_FRAME
        owed = self.frames + correction
        self.frames = owed - copysign(_EACH_FRAME, owed) if abs(owed) > _EACH_FRAME else 0

    @property
    def is_large(self) -> bool:
        return abs(self.frames) > _AT_ONCE


def wait_frames(anchor: Anchored) -> range:
    return range(anchor.began + 1, anchor.arrived + 2)


def lateness(new: Trace, old: Trace) -> list[int]:
    """By how many frames each wait that the new build got through was longer."""
    late, lag = [], 0
    for now, before in zip(new.anchors, old.anchors, strict=False):
        late.append(now.arrived - before.arrived - lag)
        lag = now.origin - before.origin
    return late


def lag_at(frame: int, new: Trace, old: Trace) -> int:
    """By how many frames the anchors so far have put the new build behind."""
    arrived = min(bisect_right(new.anchors, frame, key=attrgetter("origin")), len(old.anchors))
    return new.anchors[arrived - 1].origin - old.anchors[arrived - 1].origin if arrived else 0


class Steered(Take):
    """The new build of a judgement. Its case gains slips as it is played."""

    def __init__(self, judgement: Judgement, old: Take, start: Start) -> None:
        self._old, self._start, self._waits = old, start.frame, lateness(judgement.new, old.trace)
        early = {index: old.trace.anchors[index].arrived for index, late in enumerate(self._waits) if late < 0}
        case = replace(judgement.case.as_played(judgement.new), not_before=early)
        known = min([start.frame, *(judgement.new.anchors[index].arrived for index in early)])
        super().__init__(replace(case, burden={}, slips={}), judgement.new.until(known))
        self._slips = dict.fromkeys(case.burden, NO_SLIPS)
        self.case = replace(case, slips=self._slips)
        self.excused_until = start.frame * start.is_late

    def frames(self) -> Generator[bool, None, None]:
        """As `keeping_step`, from its start."""
        self.outgrow_trace()
        self.reach(self._start)
        with closing(keeping_step(self, self._old, self._slips, self._waits)) as frames:
            for is_small in frames:
                if not is_small:
                    self._slips[self.game.frame - 1] = NO_SLIPS
                yield is_small


def keeping_step(
    new: Follower, old: Take, slips: dict[int, Slips], waits: Sequence[int]
) -> Generator[bool, None, None]:
    """Plays on, and adds to the slips. After each frame it yields whether the correction is still small.

    In the waits, whose `lateness` is given, it may be of any size. `side_effects` judges those.
    """
    game, pictures, helm = new.game, new.trace.pictures, new.game.cpu.probe.helm
    debt, count, most = Debt(game), 0, _AT_ONCE * frame_clocks(game)
    pairs = sorted(zip(waits, old.trace.anchors, strict=False), key=lambda pair: abs(pair[0]))
    late = {frame: frames for frames, anchor in pairs for frame in wait_frames(anchor)}
    helm.follow(debt.frame_clocks)
    helm.expect(late.get(game.frame + 1))
    with ExitStack() as stack:
        stack.callback(helm.stop)
        for _ in stack.enter_context(closing(_following(new, old))):
            frame, made = game.frame, helm.take_slips()
            if is_slipping := made is not NO_SLIPS:
                slips[frame - 1], count = made, count + len(made)
            counts = is_slipping and frame not in late
            # Behind a still picture the game may only be polling for a key. `side_effects` finds that out.
            debt.add(in_all(made) if counts and pictures[-1] != pictures[-2] else 0)
            if frame in late or frame + 1 in late:
                helm.expect(late.get(frame + 1))
            yield not (debt.is_large or (counts and furthest(made) > most) or count > _MOST_SLIPS)


def _following(new: Follower, old: Take) -> Generator[None, None, None]:
    """Yields after each frame of the new take. The old one plays a little ahead, and passes on its score."""
    ours, led, end = new.game.cpu.probe, new.game.frame, old.trace.frames
    starts: dict[int, int] = {}  # by the old frame before
    leaders: set[Steering] = set()
    leader = None
    try:
        while True:
            due = new.game.frame - (lag_at(new.game.frame, new.trace, old.trace) if new.trace.anchors else 0)
            while led < due + 2 and led < end:
                if not (leader and leader.frame == led and leader is old.game):
                    if not (leader := old.after(led, is_unseen=True)):
                        break
                    theirs = leader.cpu.probe
                    theirs.start(Level.INSTRUCTIONS)
                    theirs.helm.lead()
                    leaders.add(theirs.helm)
                old.step() if leader is old.game else old.stand_in.advance(is_unseen=True)
                led += 1
                starts[led], now = theirs.frame_start, ours.frame_start
                ours.helm.take_score(theirs.helm, now - starts.get(due, now))
            if not new.step():
                return
            yield
    finally:
        for helm in leaders:
            helm.stop()
