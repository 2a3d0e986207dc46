"""What hashes alone say of each step: which pictures and checkpoints need a closer look."""

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from retrorun.replay.compare.alignment import Alignment
from retrorun.replay.compare.changes import BRIEF
from retrorun.replay.compare.reference import Reference
from retrorun.replay.language.parsing import LAST_FRAME
from retrorun.replay.language.steps import Compare
from retrorun.replay.play.run import Run
from retrorun.replay.results.trace import Checkpoint


class Hashes:
    """The path may go further than the run has so far. Only so many steps are `known`."""

    def __init__(self, run: Run, reference: Reference, path: Alignment) -> None:
        self._run, self._reference, self._path = run, reference, path
        self.known = self._checks_known = 0
        self.levels = np.zeros(len(path), np.uint8)
        self.equal, self._is_rubbish, self._leads_to_check = np.zeros((3, len(path)), bool)
        self.ruled: dict[int, list[str]] = {}  # by step: the checkpoints that the rule for pictures can judge
        self.exact: list[str] = []  # and those that can only be held against their PNGs

    @property
    def rubbish(self) -> int:
        """How many steps are left out as that."""
        return int(self._is_rubbish.sum())

    def doubtful_steps(self, first: int) -> NDArray[np.intp]:
        """From that one, to as far as the run has now been played."""
        run, path, reference = self._run, self._path, self._reference
        self.known = int(path.new.searchsorted(np.int32(run.trace.frames), "right"))
        part = slice(first, self.known)
        new, old = path.new[part], path.old[part]
        self.levels[part] = run.rules.levels(int(new[0]), int(new[-1]) + 1)[new - new[0]]
        self.levels[0] = Compare.CHECKPOINTS
        equal = np.asarray(run.trace.pictures)[new] == np.asarray(reference.trace.pictures)[old]
        if old[0] <= max(reference.rubbish, default=-1):
            is_checked = np.isin(new, [check.frame for check in run.trace.checks.values()])
            self._is_rubbish[part] = np.isin(old, list(reference.rubbish)) & ~equal & ~is_checked
        self.equal[part] = equal | self._is_rubbish[part]
        if self._checks_known < len(run.trace.checks):
            for name, check in islice(run.trace.checks.items(), self._checks_known, None):
                self._sort_check(name, check)
            self._checks_known = len(run.trace.checks)
        is_compared = (self.levels[part] > Compare.CHECKPOINTS) | self._leads_to_check[part]
        return np.flatnonzero(is_compared > self.equal[part]) + first

    def _sort_check(self, name: str, check: Checkpoint) -> None:
        run, path, expected, frame = self._run, self._path, self._reference.expected, check.frame
        # The last frame is one, unless the replay did not get there or compares no pictures there.
        if name == LAST_FRAME and (run.stopped or run.check_rules[name].level == Compare.CHECKPOINTS):
            return
        step, old = path.step_of(frame), self._reference.trace.checks.get(name)
        if not old or (expected and not expected.is_untouched(name)):
            self.exact.append(name)
        elif check.hash != old.hash:
            stands_for = path.new[step] == frame and path.least_lag[step] <= frame - old.frame <= path.most_lag[step]
            hidden = set(run.rules.at(int(path.new[step])).masks) - set(run.check_rules[name].masks)
            if stands_for and not hidden and (self._reference.case or name == LAST_FRAME):
                self.ruled.setdefault(step, []).append(name)
                self._leads_to_check[max(1, step + 1 - BRIEF) : step + 1] = True
            elif stands_for or name != LAST_FRAME:
                self.exact.append(name)
