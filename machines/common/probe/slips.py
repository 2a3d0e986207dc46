"""The corrections that steering has made in one frame. A busy loop may have hundreds."""

from typing import Annotated

import numpy as np

from machines.common.jit import entry
from machines.common.probe.records import LEAD, MOST_SLIPS, SCORE, SLIP, Helm
from machines.common.record import I64, State, wide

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


@entry
def set_slips(state: Annotated[State, Helm], slips: Annotated[Slips, 2]) -> None:
    h: Helm = state[0]
    count = min(len(slips), MOST_SLIPS)
    h.task = h.task & LEAD | SLIP * (count > 0)
    if count:
        h.at, h.slip_count, h.due, h.began = 0, count, wide(slips[0, 0]), 0
    for row in range(count):
        h.slips[row, 0], h.slips[row, 1] = slips[row, 0], slips[row, 1]


@entry
def take_slips(state: Annotated[State, Helm]) -> int:
    """Returns how many rows the follower has filled."""
    h: Helm = state[0]
    count = min(h.slip_count, MOST_SLIPS)
    h.slip_count, h.slips_left = 0, h.most_slips
    if count:
        h.is_merging, h.slipped_to = 0, -1
    return count


@entry
def pass_score(leader: Annotated[State, Helm], follower: Annotated[State, Helm], later: int) -> None:
    theirs: Helm = leader[0]
    ours: Helm = follower[0]
    mask, scored, end = ours.last_entry, ours.scored, min(theirs.scored, SCORE)
    for row in range(max(end - mask - 1, 0), end):
        given, taken = theirs.score[row & SCORE - 1], ours.score[scored & mask & SCORE - 1]
        taken[0], taken[1], taken[2] = given[0] + later, given[1], given[2]
        scored += 1
    theirs.scored, ours.scored, ours.at = 0, scored, max(ours.at, scored - mask - 1)
