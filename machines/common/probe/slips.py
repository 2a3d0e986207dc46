"""The corrections that steering has made in one frame. A busy loop may have hundreds."""

from typing import Annotated

import numpy as np

from machines.common.jit import entry
from machines.common.record import I64, wide

# Rows of a clock and a number of clocks. After the first instruction that ends at or after that clock, the CPU is held
# for so many, or hurried if they are negative.
Slips = I64
NO_SLIPS: Slips = np.zeros((0, 2), np.int64)


def slip_at_once(clocks: int) -> Slips:
    return np.array([[0, clocks]], np.int64)


@entry
def in_all(slips: Annotated[Slips, 2]) -> int:
    """By how many clocks these have held the CPU."""
    clocks = 0
    for row in range(len(slips)):
        clocks += wide(slips[row, 1])
    return clocks


@entry
def furthest(slips: Annotated[Slips, 2]) -> int:
    """By how many clocks, at most, these have put the CPU ahead or behind."""
    clocks = most = 0
    for row in range(len(slips)):
        clocks += wide(slips[row, 1])
        most = max(most, abs(clocks))
    return most
