"""Notices when pictures need an excuse so often that the excuse is in doubt.

A moving thing that has grown by a step, or one that blinks at another rate, has each of its pixels right within a
frame. So has a game whose work drifts against the beam. Only keeping the CPUs in step can tell them apart.
"""

from collections import deque
from collections.abc import Sequence

from machines.common.record import Marks
from retrorun.replay.compare.changes import BRIEF
from retrorun.replay.compare.patches import Patch, patch_of
from retrorun.replay.results.trace import Pixels

COMMON, COMMON_WITHIN = 12, 100  # so many frames, within so many
MOSTLY, A_WHILE = 24, 32


class Strain:
    """Give it the steps that were excused, in order. A part that only stays a frame behind is no strain."""

    def __init__(self) -> None:
        self._patches: dict[int, Patch] = {}  # by step
        self._recent: deque[int] = deque(maxlen=COMMON)  # of those steps
        self.is_doubtful = False
        self._torn: list[int] = []  # steps
        self._last_step = -1
        self._before: Sequence[Pixels] = ()  # both pictures of that step
        # Where the builds have changed in different frames since they began to differ, and where in the same one.
        self._late: Marks | None = None
        self._prompt: Marks | None = None

    def add(self, step: int, pictures: Sequence[Pixels], differs: Marks, *, is_torn: bool) -> None:
        begins = step != self._last_step + 1
        if begins or self._late is None:
            self._late, self._prompt, mixed = differs, None, differs
        else:
            (new, old), (new_before, old_before) = pictures, self._before
            prompt = (new != new_before) & (new == old) & (new_before == old_before)
            self._late, self._prompt = self._late | differs, prompt if self._prompt is None else self._prompt | prompt
            mixed = differs if is_torn else self._late & self._prompt & (differs | prompt)
        self._torn += [step] * is_torn
        if mixed.any():
            self._patches[step] = patch_of(differs)
            self._recent.append(step)
            self.is_doubtful |= bool(_doubtful(list(self._recent)))
        self._last_step, self._before = step, pictures

    def doubtful(self) -> dict[int, Patch]:
        return {step: self._patches[step] for step in sorted(_doubtful(list(self._patches)))}

    def is_mostly_torn(self) -> bool:
        """For a while."""
        return bool(_crowded(self._torn, MOSTLY, A_WHILE))


def _doubtful(steps: list[int]) -> set[int]:
    return _crowded(steps, BRIEF, BRIEF) | _crowded(steps, COMMON, COMMON_WITHIN)


def _crowded(steps: list[int], count: int, within: int) -> set[int]:
    """Those that are among so many within so many."""
    firsts = (index for index in range(len(steps) + 1 - count) if steps[index + count - 1] - steps[index] < within)
    return {step for first in firsts for step in steps[first : first + count]}
