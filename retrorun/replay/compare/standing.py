"""Where two runs have differed frame after frame, while one of them stood still."""

import numpy as np

from machines.common.record import U8
from retrorun.replay.compare.scanning import add_ages
from retrorun.replay.results.trace import Pixels


class Standing:
    def __init__(self, like: Pixels) -> None:
        self.frames = 0  # for which the pictures have differed
        self._before = np.empty((2, like.nbytes), np.uint8)
        self._ages = np.empty((3, like.size), np.uint8)  # going by each run, and the greater of those

    def clear(self) -> None:
        self.frames = 0

    def add(self, ours: Pixels, theirs: Pixels) -> U8:
        """For each pixel: for how many frames it has, up to 255. The array may be written to, until the next call."""
        if not self.frames:
            self._ages[:2] = 0
        self.frames += 1
        add_ages(self._ages, self._before, ours.ravel().view(np.uint8), theirs.ravel().view(np.uint8))
        return np.asarray(self._ages[2]).reshape(ours.shape)
