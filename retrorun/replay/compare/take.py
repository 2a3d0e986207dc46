"""One build, played with all noted that a comparison may want to know of it."""

from contextlib import ExitStack, suppress
from functools import cached_property

import numpy as np

from machines import Failure
from machines.common.machine import HasBeam, HasCpu
from machines.common.probe.reading import Level
from retrorun.replay.compare.alignment import is_settled
from retrorun.replay.compare.code import RunCode
from retrorun.replay.language.steps import Script, Showing, Stable
from retrorun.replay.play.bookmarks import LEAST_SPACING, Bookmarks
from retrorun.replay.play.case import Case
from retrorun.replay.play.run import BLANK_FRAME, Run
from retrorun.replay.play.twin import Twin
from retrorun.replay.results.trace import Trace, Unlike, picture_hash
from retrorun.session.session import Session
from retrorun.session.states import Snapshot


class Take(ExitStack):
    """Its `run` goes through the replay once, no further than it is asked to. Twins play any part of that again.

    `trace` is what the case gave before, if it has been played.
    """

    def __init__(self, case: Case, trace: Trace | None = None) -> None:
        super().__init__()
        self.case = case.as_played(trace) if trace else case
        self.run = Run(self.case.start(), in_full=True)
        self.callback(self.run.close)
        self.game, self.trace = self.run.game, trace or self.run.trace
        self.bookmarks = Bookmarks(self.run)
        self.callback(self.bookmarks.close)
        self.has_beam = isinstance(self.game.machine, HasBeam)
        self.probe = self.game.cpu.probe if isinstance(self.game.machine, HasCpu) else None
        self.instructions: list[int] = []  # run by the end of each frame, for as long as the probe is on
        if self.probe:
            self.probe.start(Level.INSTRUCTIONS)
        self.excused_until = 0  # a frame. Before it, this is a run whose pictures have passed already
        self._awaited = -1
        self._caught: Snapshot | None = None  # as the run passed that frame
        self._unneeded = _unneeded(case.script, trace) if trace and self.has_beam else []
        self.run.step()  # power-on
        if self.run.trace.pictures[0] != self.trace.pictures[0]:
            raise Unlike(self.trace)
        self.instructions += [0] * bool(self.probe)

    def step(self, *, is_unseen: bool = True) -> bool:
        """Has the run play a frame, and says whether the replay had one. A frame that is known need not be drawn."""
        now, then, frame = self.run.trace, self.trace, self.game.frame + 1
        is_unseen = self.game.machine.is_unseen = is_unseen and frame < len(self._unneeded) and self._unneeded[frame]
        if not self.run.step():
            if now.frames < then.frames:
                raise Unlike(then)
            return False
        if is_unseen:
            now.pictures[-1] = then.pictures[frame]
        if not now.is_like(then, frame):
            raise Unlike(then)
        if self.probe and self.probe.level:
            self.instructions.append(self.probe.instructions)
        if frame == self._awaited:
            self._caught = self.game.snapshot()
        return True

    def reach(self, frame: int) -> None:
        while self.game.frame < frame and self.step():
            pass

    def outgrow_trace(self) -> None:
        """Where the trace that it was given is only a beginning: plays that, and has the run's own from then on."""
        self.reach(self.trace.frames)
        self.trace = self.run.trace

    def let_go_at(self, frame: int) -> "Take":
        """Another take, with no steering from there on."""
        take = Take(self.case.let_go_at(frame))
        take.excused_until = self.excused_until
        return take

    def settle(self, old: Trace) -> None:
        """Plays on until the rest of the run can be compared with that one as it is played."""
        run = self.run
        while not run.has_ended and (run.compares_nothing() or not is_settled(run.trace, old, run.blank)):
            self.reach(self.game.frame * 9 // 8 + 8)

    def finish(self) -> Run:
        while self.step():
            pass
        return self.run

    def after(self, frame: int, *, is_unseen: bool = False) -> Session | None:
        """A game that has just played this frame, unless the guest fails first. It may lie past the replay's end."""
        game = self.game
        if frame < game.frame or (frame == game.frame and (game.crashed or game.machine.is_unseen > is_unseen)):
            game = self.stand_in.go_to(frame, is_unseen=is_unseen)
            if game.frame == frame <= self.trace.frames and not (is_unseen or self.case.slips):
                if picture_hash(game.machine.pixels, self.run.rules.at(frame).masks) != self.trace.pictures[frame]:
                    raise Unlike(self.trace)
        with suppress(Failure):
            while game.frame < frame and not game.crashed:
                if not self.step(is_unseen=is_unseen or game.frame + 1 < frame) and not game.crashed:
                    game.run()
        return game if game.frame == frame else None

    @cached_property
    def stand_in(self) -> Twin:
        """It shows the frames that the run has left behind, and is never tampered with."""
        return self.twin_of(self.case)

    @cached_property
    def twin(self) -> Twin:
        """For experiments. It is heard, since reports play the sound that follows a bookmark."""
        return self.twin_of(self.case, is_unheard=False)

    def twin_of(self, case: Case, *, is_unheard: bool = True) -> Twin:
        game = self.enter_context(case.as_played(self.trace).power_on())
        game.machine.is_unheard = is_unheard
        return Twin(game, self.bookmarks)

    def go_to(self, frame: int, *, afresh: bool = True) -> Session:
        """Takes the twin to just after a frame, or as far as the guest gets. Unless `afresh`, it may just play on."""
        return self.twin.go_to(min(max(frame, 0), self._end), afresh=afresh)

    def state_after(self, frame: int, *, then: int) -> Snapshot:
        """Its picture may be out of date. `then` is likely to be asked for next, and is kept if the run passes it."""
        caught, self._awaited = self._caught, then
        return caught if caught and caught.frame == frame else self.go_to(frame, afresh=False).snapshot()

    def play_to(self, frame: int) -> None:
        """Has the twin play every frame from where it is."""
        self.twin.play_to(min(frame, self._end))

    def remember(self) -> None:
        """Leaves a bookmark where the twin is."""
        self.bookmarks.add(self.twin.game)

    @property
    def _end(self) -> int:
        return self.trace.frames + bool(self.run.stopped)

    def code_so_far(self) -> RunCode:
        """Only where there is a CPU."""
        return RunCode(self.game, self.stand_in.go_to(0).cpu.probe.memory.copy())

    @cached_property
    def code(self) -> RunCode:
        self.finish()
        return self.code_so_far()


def _unneeded(script: Script, trace: Trace) -> list[bool]:
    """For each frame: whether no anchor, checkpoint, bookmark or `Run.blank` needs its picture."""
    unneeded, since = np.ones(trace.frames, bool), 0
    unneeded[::LEAST_SPACING] = unneeded[: BLANK_FRAME + 1] = False
    unneeded[[check.frame for check in trace.checks.values() if check.frame < trace.frames]] = False
    anchors = iter(script.anchors())
    for came, anchor in zip(trace.anchors, anchors, strict=False):
        if isinstance(anchor, Showing | Stable):
            unneeded[came.reached if isinstance(anchor, Stable) else since : came.arrived + 1] = False
        since = came.arrived
    if next(anchors, None):  # it never came
        unneeded[since:] = False
    return list(unneeded.tolist())
