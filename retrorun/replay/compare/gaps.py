"""Where steering cut out a longer load, or filled in for a shorter one. Left alone, the anchor would have drifted."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from machines.common.probe.slips import NO_SLIPS, in_all
from machines.common.record import U32
from retrorun.replay.compare.alignment import Drift
from retrorun.replay.compare.comparing import spans
from retrorun.replay.compare.pictures import differing
from retrorun.replay.compare.sound import UNHEARD
from retrorun.replay.compare.steering import frame_clocks, wait_frames
from retrorun.replay.compare.strain import A_WHILE
from retrorun.replay.compare.take import Take
from retrorun.replay.compare.voices import told_after
from retrorun.replay.language.steps import Box
from retrorun.replay.play.twin import Twin
from retrorun.replay.results.trace import Pixels, picture_hash
from retrorun.replay.results.writes import Writes

_LARGE = 0.1  # of a frame
_MOST_GAPS = 3  # in one wait. More are another speed
FEW = 3  # pictures or sounds


class Gap(NamedTuple):
    first: int  # frames
    last: int
    late: float  # by how many the build would have fallen behind
    anchor: int
    is_allowed: bool = True  # by the limits on a wait

    @property
    def frames_cut(self) -> int:
        return max(math.ceil(self.late), 0)


def gaps_in(steered: Take) -> list[Gap]:
    gaps: list[Gap] = []
    for index in range(len(steered.trace.anchors)):
        gaps += gaps_at(steered, index, gaps[-1].last if gaps else 0)
    return gaps


def gaps_at(steered: Take, index: int, after: int) -> list[Gap]:
    """Those in one anchor's wait that come after this frame."""
    anchor, slips, clocks = steered.trace.anchors[index], steered.case.slips, frame_clocks(steered.game)
    frames = [each for each in wait_frames(anchor) if each > after]
    late = {frame: -in_all(slips.get(frame - 1, NO_SLIPS)) / clocks for frame in frames}
    large = spans(np.array([frame for frame in frames if abs(late[frame]) > _LARGE], np.int64))
    gaps = [Gap(first, last, sum(late[each] for each in range(first, last + 1)), index) for first, last in large]
    drift = Drift(anchor.text, anchor.arrived, round(sum(gap.late for gap in gaps)), anchor.arrived - anchor.began)
    is_allowed = steered.case.script.longer_waits_allowed or not drift.is_too_late(steered.trace.rates[-1][1])
    return [gap._replace(is_allowed=is_allowed and len(gaps) <= _MOST_GAPS) for gap in gaps]


def drifts_in(steered: Take) -> list[Drift]:
    drifts = []
    for index, its in groupby(gaps_in(steered), lambda gap: gap.anchor):
        anchor = steered.trace.anchors[index]
        if late := round(sum(gap.late for gap in its)):
            drifts.append(Drift(anchor.text, anchor.arrived, late, anchor.arrived - anchor.began))
    return drifts


def cuts_a_tone(gap: Gap, steered: Take) -> bool:
    """Whether a register is written again and again in one of its frames, so that the slips may set a pitch."""
    return any(np.bincount(words >> 8).max(initial=0) > FEW for words in _words(steered, gap.first, gap.last))


def keeps_pace(gap: Gap, steered: Take, free: Twin) -> bool:
    """Whether pictures and sounds come as often in the twin, which is just before the gap, while both are in it."""
    assert steered.run.writes
    machine, pictures, sounds = free.game.machine, steered.trace.pictures, steered.run.writes.counts
    masks, more = steered.run.rules.at(gap.first).masks, np.zeros(2, int)
    shown = picture_hash(machine.pixels, masks)
    for frame in range(gap.first, min(gap.last + 1 + min(round(gap.late), 0), len(sounds))):
        free.advance()
        before, shown = shown, picture_hash(machine.pixels, masks)
        more += (shown != before, len(machine.sound_writes()) > 0)
        more -= (pictures[frame] != pictures[frame - 1], sounds[frame] > 0)
    return bool(np.abs(more).max() <= FEW)


def shows_nothing_new(gap: Gap, steered: Take, free: Twin) -> bool:
    """Whether the twin, in the time that was cut out, has only colours and sounds that the steered run has too."""
    trace, shown = steered.trace, dict[int, Pixels]()
    for frame in range(max(gap.first - A_WHILE, 0), min(gap.last + 1, trace.frames) + 1):
        if trace.pictures[frame] not in shown:
            shown[trace.pictures[frame]] = steered.stand_in.go_to(frame).machine.pixels.copy()
    masks, pixels = steered.run.rules.at(gap.first).masks, free.game.machine.pixels
    heard = {word for words in _words(steered, gap.first, gap.last + gap.frames_cut + 1) for word in _lasting(words)}
    for _ in range(gap.first, gap.last + gap.frames_cut):
        free.advance()
        if not heard.issuperset(_lasting(free.game.machine.sound_writes())):
            return False
        if picture_hash(pixels, masks) not in shown and _is_unlike_all(pixels, shown.values(), masks):
            return False
    return True


def loses_nothing(gap: Gap, steered: Take, free: Twin) -> bool:
    """Whether the twin too shows the colours, and holds the notes, with which the time that was filled in begins."""
    machine, writes = free.game.machine, Writes()
    shown = [machine.pixels.copy()]
    for _ in range(FEW):
        free.advance()
        shown.append(machine.pixels.copy())
        writes.add_frame(machine)
    assert steered.run.writes
    unheard = _unheard(writes, 0, FEW) - _unheard(steered.run.writes, gap.first, gap.last + FEW)
    if not unheard.isdisjoint(_lasting(next(_words(steered, gap.first, gap.first)))):
        return False
    masks, frames = steered.run.rules.at(gap.first).masks, range(gap.first, min(gap.last, steered.trace.frames) + 1)
    return not any(_is_unlike_all(steered.stand_in.go_to(each).machine.pixels, shown, masks) for each in frames[:2])


def _is_unlike_all(picture: Pixels, others: Iterable[Pixels], masks: Sequence[Box]) -> bool:
    """At any one pixel."""
    return bool(np.logical_and.reduce([differing(picture, each, masks) for each in others]).any())


def _unheard(writes: Writes, first: int, last: int) -> set[int]:
    """The words of these frames that another takes the place of at once."""
    times = writes.times() + 1
    its = (first <= times) & (times < last + 1)
    words, times = np.asarray(writes.words)[its], times[its]
    order = np.argsort(words >> 8, kind="stable")
    words, times = words[order], times[order]
    return set(words[:-1][(np.diff(words >> 8) == 0) & (np.diff(times) < UNHEARD)].tolist())


def _words(take: Take, first: int, last: int) -> Iterator[U32]:
    """Those that each of these frames gave the sound chip."""
    writes = take.run.writes
    assert writes
    ends = np.cumsum(writes.counts)[first - 1 : last + 1].tolist()
    return (np.array(writes.words[start:end], np.uint32) for start, end in pairwise(ends))


def _lasting(words: U32) -> Iterable[int]:
    """The last for each register."""
    return told_after({}, words).values()
