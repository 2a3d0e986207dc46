"""The new build with no remedy, played only a little ahead of its comparison.

Once its play has gone another way, steering may show that it is the same game. Then nobody need see the rest of it.
"""

from contextlib import ExitStack

from retrorun.replay.compare.changes import Crash
from retrorun.replay.compare.faults import faults_of
from retrorun.replay.compare.judgement import Judgement
from retrorun.replay.compare.take import Take
from retrorun.replay.play.case import Case
from retrorun.replay.play.run import Run


class TooSoon(Exception):
    """The run must be played to its end before it is judged."""


class Unaided(Take):
    """It takes over from a run that has `begun` and then stopped."""

    def __init__(self, case: Case, begun: Run) -> None:
        super().__init__(case, begun.trace)
        with ExitStack() as on_error:
            on_error.push(self)
            self.outgrow_trace()
            on_error.pop_all()

    def confirm(self, judgement: Judgement) -> None:
        """Raises `TooSoon` unless that can stand. A pass needs the rest of the run, since nothing excuses a crash."""
        if not (self.run.has_ended or judgement.changes):
            self.game.cpu.probe.stop()
            self.bookmarks.close()
            if any(isinstance(fault, Crash) for fault in faults_of(self.run.finish_blind())):
                raise TooSoon
        if self.run.better_chance(self.case.chance):
            raise TooSoon
