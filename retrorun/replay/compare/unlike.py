"""Where one picture is unlike each of several others."""

from typing import NamedTuple, Self

import numpy as np

from machines.common.record import U8, Marks
from retrorun.replay.compare.scanning import narrow
from retrorun.replay.results.trace import Pixels


class Unlikeness(NamedTuple):
    marks: Marks
    rows: U8  # which have any. Most have none, and need no further look

    @classmethod
    def of(cls, ours: Pixels, theirs: Pixels) -> Self:
        unlike = cls(np.ones(ours.shape, bool), np.ones(len(ours), np.uint8))
        unlike.narrow(ours, theirs)
        return unlike

    def copy(self) -> "Unlikeness":
        return Unlikeness(self.marks.copy(), self.rows.copy())

    def narrow(self, ours: Pixels, theirs: Pixels) -> None:
        """Keeps only the marks at which these differ too."""
        narrow(self.marks.view(np.uint8), self.rows, ours.view(np.uint8), theirs.view(np.uint8))
