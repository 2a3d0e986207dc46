"""Finds out where steering should start, if at all, by trying it on a twin. That needs no play from power-on.

It is safe to start before the CPUs first fall out of step. But they may then take minutes to show it. If they have the
same state once they are back in step, nothing has come of those minutes, and steering can start as late as that.
"""

from contextlib import ExitStack, closing, suppress
from itertools import islice

from machines import Error
from machines.common.probe.reading import Level
from retrorun.replay.compare.causes.differences import Differences
from retrorun.replay.compare.causes.image import Image
from retrorun.replay.compare.causes.layout import Layout
from retrorun.replay.compare.comparing import Comparison
from retrorun.replay.compare.judgement import Judgement
from retrorun.replay.compare.steering import Start, keeping_step, lateness, wait_frames
from retrorun.replay.compare.symptom import Lookout
from retrorun.replay.compare.take import Take
from retrorun.replay.results.trace import picture_hash

_BEFORE = 200  # frames before the builds part, since equal counts of instructions can hide a few cycles
_WORTH_SKIPPING = 600  # frames
_MEETING = 48  # frames, in which they get back in step and write over what they left on the way
_LATE = 0.6  # of the way to the first change
_NEVER_IN_STEP = "cpu.r"  # it counts instructions, and matters only as a source of chance


def steering_start(judgement: Judgement, comparison: Comparison, old: Take) -> Start | None:
    """None if steering is seen to be of no use."""
    if judgement.case.slips or judgement.case.burden:
        return Start(0)
    early = max(comparison.parted - _BEFORE, 0)
    late = comparison.takes[0].bookmarks.latest(comparison.first_doubt - _BEFORE).frame
    if late - early >= _WORTH_SKIPPING and _has_no_lag(judgement, late, late + _MEETING):
        with suppress(Error), _Rehearsal(judgement, comparison, old, late) as rehearsal:
            if rehearsal.meets():
                return None if _may_show(judgement, comparison, late) and rehearsal.fails() else Start(late, True)
    if _may_show(judgement, comparison, early):
        with _Rehearsal(judgement, comparison, old, early) as rehearsal:
            return None if rehearsal.fails() else Start(early)
    return Start(early)


def _may_show(judgement: Judgement, comparison: Comparison, start: int) -> bool:
    """Whether a rehearsal would soon come to the first change."""
    symptom = comparison.symptom
    if not (symptom and _LATE * symptom.last <= start < symptom.first - _MEETING):
        return False
    return _has_no_lag(judgement, start, symptom.last + 1)


def _has_no_lag(judgement: Judgement, first: int, last: int) -> bool:
    """Whether these frames stand for the same old ones, with no wait among them and none of another length before."""
    new, old = judgement.new, judgement.old
    assert old
    waits = map(wait_frames, (*new.anchors, *old.anchors))
    lags = (late for late, anchor in zip(lateness(new, old), new.anchors, strict=False) if anchor.began < last)
    has_wait = any(wait.start <= last and first <= wait.stop for wait in waits)
    return judgement.old_frame(last) == last and not (has_wait or any(lags))


class _Rehearsal(ExitStack):
    """It stands in for the steered take. It takes no notice of anchors, and notes only pictures."""

    def __init__(self, judgement: Judgement, comparison: Comparison, old: Take, start: int) -> None:
        super().__init__()
        self._judgement, self._symptom, self._old, self._start = judgement, comparison.symptom, old, start
        take = self._take = comparison.takes[0]
        self._twin = take.twin_of(take.case)
        self.trace = take.trace.until(start)
        self.game = self._twin.go_to(start)
        self.game.cpu.probe.start(Level.INSTRUCTIONS)
        self._frames = self.enter_context(closing(keeping_step(self, old, {}, ())))

    def step(self) -> bool:
        self._twin.play_to(frame := self.game.frame + 1)
        self.trace.pictures.append(picture_hash(self.game.machine.pixels, self._take.run.rules.at(frame).masks))
        return self.game.frame == frame

    def meets(self) -> bool:
        """Whether a small correction gives it the old build's memory, registers and chance, but for what has moved."""
        ours, theirs = self.game, self._old.go_to(self._start)
        differences = Differences(Layout(Image(self._take, ours), Image(self._old, theirs)))
        self._twin.go_to(0), self._old.go_to(0)
        differences.as_built()
        self._twin.go_to(self._start, afresh=True)
        if sum(islice(self._frames, _MEETING)) < _MEETING:
            return False
        self._old.go_to(ours.frame)
        now, was = ours.machine.variables(), theirs.machine.variables()
        return (
            all(differences.may_have_moved(was[name], now[name]) for name in now if name != _NEVER_IN_STEP)
            and not differences.made_in_play()
            and not (ours.chance and theirs.chance and ours.chance.taken().values != theirs.chance.taken().values)
        )

    def fails(self) -> bool:
        """Whether the first change stays, or the correction grows too large before it."""
        assert self._symptom
        lookout = Lookout(self._symptom)
        for is_small in islice(self._frames, self._symptom.last - self.game.frame):
            if lookout.has_seen_it(self.game.machine, frame := self.game.frame):
                return True
            if not is_small:
                return frame <= self._judgement.first_change
        return False
