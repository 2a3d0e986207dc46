"""What a run is held against: expected results, or another build."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from machines import Failure
from retrorun.replay.play.case import Case
from retrorun.replay.play.run import Run
from retrorun.replay.results.expected import Expected
from retrorun.replay.results.trace import Trace
from retrorun.session.chance import NO_CHANCE, Chance

if TYPE_CHECKING:
    from retrorun.replay.compare.take import Take


class Reference(ExitStack):
    """`open_build` is called only when a run differs. What it enters on this stack ends with it."""

    def __init__(
        self, trace: Trace, expected: Expected | None, open_build: Callable[[ExitStack], Case] | None = None
    ) -> None:
        super().__init__()
        self.trace, self.expected, self._open_build = trace, expected, open_build
        self.outdated = False
        self.rubbish: set[int] = set()  # frames of the start-up that are not compared

    @classmethod
    def of(cls, case: Case) -> tuple[Self, Chance]:
        """Plays a build. Also gives what it got from chance."""
        trace, chance = _play(case)
        return cls(trace, None, lambda stack: replace(case, chance=chance)), chance

    @cached_property
    def case(self) -> Case | None:
        return self._open_build(self) if self._open_build else None

    @cached_property
    def take(self) -> "Take | None":
        """Every attempt is held against the same one."""
        from retrorun.replay.compare.take import Take

        return self.enter_context(Take(self.case, self.trace)) if self.case else None

    def whole_chance(self) -> Chance:
        """Only where the build is kept."""
        assert self.case
        with closing(Run(self.case.as_played(self.trace).start())) as run:
            assert run.game.chance
            return self.play_afresh() if run.finish_blind().stopped else run.game.chance.taken()

    def play_afresh(self) -> Chance:
        assert self.case
        if take := vars(self).pop("take", None):
            take.close()
        before = self.trace
        try:
            self.trace, chance = _play(self.case)
        except Failure as failure:
            raise Failure(
                f"retrorun has changed since the results were made, and their build no longer gets through the replay: "
                f"{failure}. Run with --update."
            ) from None
        self.outdated = self.outdated or before.digest != self.trace.digest
        return chance


def _play(case: Case) -> tuple[Trace, Chance]:
    with closing(Run(case.start())) as run:
        if run.finish().stopped:
            raise Failure(str(run.stopped).rstrip("."))
        return run.trace, run.game.chance.taken() if run.game.chance else NO_CHANCE
