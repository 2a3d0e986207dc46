"""Many games show their own code for a moment as they start, before they have cleared the screen.

Every rebuild changes that picture, and nobody drew it. So those frames are left out.
"""

from collections.abc import Callable
from functools import cache
from typing import cast

from machines.common.machine import DrawsFromMemory
from retrorun.replay.compare.alignment import HALF_SECOND
from retrorun.replay.compare.code import RunCode
from retrorun.replay.compare.take import Take

START_UP = 100  # frames
_EVIDENCE = 3  # pieces of code


def may_show_rubbish(take: Take) -> bool:
    return isinstance(take.game.machine, DrawsFromMemory)


def rubbish_frames(old: Take, new: Take, code_of: Callable[[Take], RunCode]) -> set[int]:
    """The frames in which both builds show their code, unless that goes on for longer than a moment."""
    if frames := _showing_code(old, code_of(old)):
        frames &= _showing_code(new, code_of(new))
    return frames if len(frames) <= HALF_SECOND else set()


def _showing_code(take: Take, code: RunCode) -> set[int]:
    frames, count_in = set(), cache(code.count_in)
    for frame in range(START_UP):
        machine = cast(DrawsFromMemory, take.go_to(frame, afresh=not frame).machine)
        if count_in(machine.shown_bytes()) >= _EVIDENCE:
            frames |= {frame, frame + 1}  # the next begins with the same bytes
    return frames
