"""What a guest told its sound hardware, and when."""

from array import array

import numpy as np
from numpy.typing import NDArray

from machines.common.machine import Machine
from machines.common.record import U32

MOST_WRITES = 8 << 20


class Writes:
    """Each word is a register's number and its value, as the machine packs them."""

    def __init__(self) -> None:
        self.words = array("I")
        self.moments = array("H")  # within the frame, in 65,536ths. Empty if the times are not known
        self.counts = array("I")  # for each frame, from power-on. It ends early once there are too many writes

    def add_frame(self, machine: Machine) -> U32:
        """Returns its words."""
        words = machine.sound_writes()
        if len(self.words) < MOST_WRITES:
            self.counts.append(count := len(words))
            if count:
                self.words.frombytes(words.tobytes())
                self.moments.frombytes(machine.sound_moments().tobytes())
        return words

    def times(self, *, exact: bool = True) -> NDArray[np.float64]:
        """In frames since power-on, so frame 1 lasts from 0 to 1. Only differences are judged by them."""
        starts = np.repeat(np.arange(-1.0, len(self.counts) - 1), self.counts)
        return starts + (np.asarray(self.moments) / 65536 if exact and self.moments else 0.5)
