"""One run, held against its reference."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from machines import Failure
from machines.common.probe.slips import furthest
from retrorun.replay.compare.judgement import Judgement
from retrorun.replay.compare.reference import Reference
from retrorun.replay.language import steps
from retrorun.replay.play.case import Case
from retrorun.replay.play.run import Run

if TYPE_CHECKING:
    from retrorun.replay.compare.comparing import Comparison
    from retrorun.replay.compare.take import Take


class Attempt(ExitStack):
    """It stops soon after the first change, until it is finished. Raises `Unlike`.

    `take` is that of the run, if it is one, and only then may the run be unfinished. Until the attempt is closed, its
    comparison can play both builds again.
    """

    def __init__(self, case: Case, run: Run, reference: Reference, take: "Take | None" = None) -> None:
        super().__init__()
        self._case, self.run, self._reference = case, run, reference
        self._take = take
        self.comparison: Comparison | None = None  # there is none if the hashes are equal
        with ExitStack() as on_error:
            on_error.push(self)
            self.begin()
            on_error.pop_all()

    @property
    def take(self) -> "Take":
        from retrorun.replay.compare.take import Take

        self._take = self._take or self.enter_context(Take(self._case, self.run.trace))
        return self._take

    def begin(self) -> None:
        if not self.run.has_ended:
            self.take.settle(self._reference.trace)
        self.judgement = self._judge(self._case, self._reference)

    def close(self) -> None:
        super().close()
        if self.comparison:
            self.comparison.close()
        self.comparison = None

    def finish(self) -> Judgement:
        if self.comparison:
            self.comparison.finish()
        self.judgement.notices, self.judgement.was_given_chance = self.run.notices, self.run.was_given_chance
        return self.judgement

    def _judge(self, case: Case, reference: Reference) -> Judgement:
        run = self.run
        new, old, expected = run.trace, reference.trace, reference.expected
        if new.shape != old.shape:
            was = ", ".join(f"{key} was {was}" for key, was in old.settings.items() if new.settings.get(key) != was)
            raise Failure(f"the screen is not the size that it was ({was}). If that is meant, run with --update.")
        if len(case.script.anchors()) != len(old.anchors):
            raise Failure("the replay's anchors have changed since its results were made. Run with --update.")
        judgement = alone(case, run)
        judgement.timing.steered = sum(furthest(slips) / run.clock_rate for slips in case.slips.values())
        judgement.old, judgement.outdated = old, reference.outdated
        judgement.timing.noise = [noise.place for noise in case.noise]
        judgement.has_old_build = not expected or bool(expected.build)
        arrivals = [[anchor.arrived for anchor in trace.anchors] for trace in (new, old)]
        if (
            not run.has_ended
            or (new.pictures, new.sounds, arrivals[0]) != (old.pictures, old.sounds, arrivals[1])
            or not new.checks.items() <= old.checks.items()
            or (expected and not all(map(expected.is_untouched, new.checks)))
            or judgement.changes
        ):
            from retrorun.replay.compare.comparing import Comparison

            self.comparison = Comparison(run, self.take, reference, judgement)
        return judgement


def alone(case: Case, run: Run) -> Judgement:
    """The judgement of a run from which nothing was expected."""
    if not run.stopped and run.compares_nothing():
        raise Failure("the replay compares nothing. Add a `wait`, a `check` or an `expect`.")
    changes = []
    if run.player.unmet or run.stopped or run.exit_fault:
        from retrorun.replay.compare.faults import faults_of

        changes = faults_of(run)
    compared = int((run.levels()[1:] > steps.Compare.CHECKPOINTS).sum())
    return Judgement(case, run.trace, changes=changes, compared=compared, begun=run.player.begun, notices=run.notices)
