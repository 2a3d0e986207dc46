"""The rule for sound: each register is told the same values in the same order, each within two frames of its time.

Samples are no guide once a write has moved by a cycle, because every oscillator is then at another phase.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from machines.common.machine import Machine
from machines.common.record import Marks
from retrorun.replay.compare.alignment import MOST_PAUSES, Alignment
from retrorun.replay.compare.changes import Heard, SoundChange
from retrorun.replay.compare.pitch import other_paces, other_pitches
from retrorun.replay.results.trace import Trace
from retrorun.replay.results.writes import Writes

Times = NDArray[np.float64]

LEEWAY = 2.0  # frames
_RECENT = 50  # frames between faults that are one change, and between the writes of a tune that is playing
UNHEARD = 0.05  # frames
_MOST_FAULTS = 100  # of one register
_CHUNK = 4096  # writes


@dataclass
class _Voice:
    """One register's writes in one run."""

    times: Times
    values: NDArray[np.uint32]

    def __getitem__(self, chosen: slice | Marks | NDArray[np.intp]) -> "_Voice":
        return _Voice(self.times[chosen], self.values[chosen])

    def audible(self, differs: Marks) -> "_Voice":
        """Without the values that were held only while both runs gave the very same samples."""
        count = np.concatenate([[0], differs.cumsum()])
        first = np.clip(self.times.astype(int) + 1, 0, len(differs))
        kept = (
            self[count[np.append(np.minimum(first[1:] + 1, len(differs)), len(differs))] > count[first]]
            if len(first)
            else self
        )
        return kept[np.diff(kept.values.astype(np.int64), prepend=-1) != 0]


class SoundRule:
    """`heard` marks the steps to compare, and `leeway` is in frames for each step."""

    def __init__(
        self, machine: Machine, new: Trace, old: Trace, alignment: Alignment, heard: Marks, leeway: Times
    ) -> None:
        self._machine, self._new, self._old, self._path, self._heard = machine, new, old, alignment, heard
        self._leeway = leeway
        # The path may go further than the new run has so far. Those steps are not `heard`.
        self._same = np.asarray(new.sounds).take(alignment.new, mode="clip") == np.asarray(old.sounds)[alignment.old]
        # A tune can play on through a load, and so keep a lag that the rest of the game has left behind.
        self._least_ever = np.minimum.accumulate(alignment.least_lag)
        self._most_ever = np.maximum.accumulate(alignment.most_lag)
        self._until = 0
        self.furthest = 0.0  # frames by which a write was early or late

    def differing(self) -> NDArray[np.int32]:
        """The new frames whose samples are not the old ones."""
        return np.asarray(self._path.new[self._heard & ~self._same])

    def changes(self, new: Writes, old: Writes, until: int) -> list[SoundChange]:
        """`old` may have no times, and then only whole frames of drift are excused. None is sought past `until`."""
        self._until = until
        frames = self.differing()
        if not len(frames):
            return []
        timed = bool(old.moments) or not old.words
        unexcused = self._path.new[self._heard & ~self._same & (self._leeway == 0)]
        last = np.flatnonzero(self._heard)[-1]
        if len(new.counts) <= self._path.new[last] or len(old.counts) <= self._path.old[last]:
            return [SoundChange(int(frames[0]), int(frames[-1]), Heard.TOO_MUCH)]
        faults: list[SoundChange] = []
        ours, theirs = self._voices(new, timed), self._voices(old, timed)
        for register in sorted(ours.keys() | theirs.keys()):
            silent = _Voice(np.zeros(0), np.zeros(0, np.uint32))
            a, b = ours.get(register, silent), theirs.get(register, silent)
            found = self._faults(register, a, b, timed)
            if (first := next(found, None)) and any(self._faults(register, *self._audible(a, b), timed)):
                faults += [first, *found]
        if not faults and (len(unexcused) or len(unexcused := self._steady_in_one_only())):
            faults = [SoundChange(int(unexcused[0]), int(unexcused[-1]), Heard.OTHER_SAMPLES)]
        return _merged(faults)

    def _voices(self, writes: Writes, timed: bool) -> dict[int, _Voice]:
        words = np.asarray(writes.words)
        registers = words >> 8 if self._machine.sound_registers else np.zeros_like(words)
        whole = _Voice(writes.times(exact=timed), words & 0xFF if self._machine.sound_registers else words)
        order = np.argsort(registers, kind="stable")
        numbers, starts = np.unique(registers[order], return_index=True)
        return {int(n): whole[part] for n, part in zip(numbers, np.split(order, starts[1:]), strict=False)}

    def _audible(self, ours: _Voice, theirs: _Voice) -> tuple[_Voice, _Voice]:
        marks = [np.zeros(frames[-1] + 1, bool) for frames in (self._path.new, self._path.old)]
        marks[0][self._path.new[~self._same]] = marks[1][self._path.old[~self._same]] = True
        return ours.audible(marks[0]), theirs.audible(marks[1])

    def _steady_in_one_only(self) -> NDArray[np.int32]:
        """Old results keep no frame rate. A new rate still shows, because a frame of silence has another length."""
        if self._old.rates:
            return self._path.new[:0]
        ours, theirs = np.asarray(self._new.sounds)[self._path.new], np.asarray(self._old.sounds)
        hashes, counts = np.unique(ours[self._heard], return_counts=True)
        return self._path.new[self._heard & np.isin(ours, np.setdiff1d(hashes[counts >= _RECENT], theirs))]

    def _steps(self, times: Times, frames: NDArray[np.int32]) -> NDArray[np.intp]:
        return frames[:-1].searchsorted(times.astype(np.int32) + 1)

    def _faults(self, register: int, ours: _Voice, theirs: _Voice, timed: bool) -> Iterator[SoundChange]:
        names = (
            (self._machine.sound_registers.get(register, f"register {register}"),)
            if self._machine.sound_registers
            else ()
        )
        count = 0
        pairs: list[tuple[Times, Times, NDArray[np.uint32]]] = []
        for a, b, fault in self._match(ours, theirs):
            pairs.append((a.times, b.times, a.values))
            if fault:
                frame, how, amount = fault
                yield SoundChange(frame, frame, how, names, amount)
                if (count := count + 1) >= _MOST_FAULTS or frame >= self._until:
                    break
        for new, old, values in pairs:
            if register in self._machine.sound_levels:
                how = Heard.OTHER_PITCH if timed else Heard.OTHER_SAMPLES
                odd = other_pitches(new, old if timed else None, values)
            else:
                how, odd = Heard.OTHER_PACE, other_paces(new, old) if timed else iter(())
            for first, last, amount in odd:
                steps = self._steps(np.array([first, last]), self._path.new)
                span = slice(steps[0], steps[1] + 1)
                if (self._heard[span] & ~self._same[span]).any():
                    count += 1
                    yield SoundChange(int(first) + 1, int(last) + 1, how, names, amount)
        if timed and pairs and not count:
            yield from self._other_lengths(pairs, names)

    def _match(self, ours: _Voice, theirs: _Voice) -> Iterator[tuple[_Voice, _Voice, tuple[int, Heard, float] | None]]:
        """Yields each stretch of writes that agree, and the fault that ends it, if one does."""
        lag = 0.0
        while len(ours.times) or len(theirs.times):
            count = self._agreeing(ours, theirs, lag)
            a, b, ours, theirs = ours[:count], theirs[:count], ours[count:], theirs[count:]
            lag = float(a.times[-1] - b.times[-1]) if count else lag
            if not len(ours.times) and not len(theirs.times):
                yield a, b, None
                return
            # The first step at which one run has a write that the other has not.
            firsts = [
                self._steps(v.times[:1], frames) for v, frames in ((ours, self._path.new), (theirs, self._path.old))
            ]
            step = int(np.concatenate(firsts).min())
            leeway = float(self._leeway[step])
            if count and (
                cut := self._cut(ours, theirs, lag, step, float(a.times[-1]))
                or _longer_sweep(ours, theirs, a, b, leeway)
            ):
                ours, theirs, lag = ours[cut[0] :], theirs[cut[1] :], cut[2]
                yield a, b, None
                continue
            near = self._heard[max(1, step - int(leeway)) : step + int(leeway) + 1]
            fault = None
            if near.all() and step + leeway < len(self._heard):
                alike = len(ours.times) and len(theirs.times) and np.array_equal(ours.values[:4], theirs.values[:4])
                late = (
                    float(ours.times[0] - theirs.times[0]) - int(self._path.new[step] - self._path.old[step])
                    if alike
                    else 0
                )
                how = Heard.OTHER_TIME if alike and abs(late) < _RECENT else Heard.OTHER_VALUES
                fault = int(self._path.new[step]), how, late if how is Heard.OTHER_TIME else 0
            yield a, b, fault
            ours, theirs = self._after(ours, theirs, step)
            lag = float(self._path.new[step] - self._path.old[step])

    def _agreeing(self, ours: _Voice, theirs: _Voice, lag: float) -> int:
        length = min(len(ours.times), len(theirs.times))
        if not length or ours.values[0] != theirs.values[0]:
            return 0
        start, size = 0, 16  # after a fault, the next is usually near
        while start < length:
            part = slice(start, min(start + size, length))
            lags = ours.times[part] - theirs.times[part]
            steps = self._steps(ours.times[part], self._path.new)
            # The lag changes at an anchor, so either build's idea of when this is will do.
            others = self._steps(theirs.times[part], self._path.old)
            leeway = np.maximum(self._leeway[steps], self._leeway[others]) + 0.001
            least = np.minimum(self._path.least_lag[steps], self._path.least_lag[others]) - leeway
            most = np.maximum(self._path.most_lag[steps], self._path.most_lag[others]) + leeway
            before = np.append(lag, lags[:-1])
            on_time = (least <= lags) & (lags <= most)
            kept_on = (np.minimum(before - 1, most) <= lags) & (lags <= np.maximum(before + 1, least))
            kept_on &= (self._least_ever[steps] - leeway <= lags) & (lags <= self._most_ever[steps] + leeway)
            right = (ours.values[part] == theirs.values[part]) & (on_time | kept_on)
            good = len(right) if right.all() else int(right.argmin())
            self.furthest = max(
                self.furthest,
                float(
                    np.abs(lags - (least + most) / 2)[:good][(on_time & (most - least < 2 * LEEWAY + 1))[:good]].max(
                        initial=0
                    )
                ),
            )
            if good < len(right):
                return start + good
            start, size, lag = part.stop, min(16 * size, _CHUNK * 16), float(lags[-1])
        return length

    def _cut(self, ours: _Voice, theirs: _Voice, lag: float, step: int, last: float) -> tuple[int, int, float] | None:
        """A tune that kept an earlier lag is further on in one run when the game stops it, or the replay ends.

        Gives how many writes of each run to pass over, and the lag from there on.
        """
        path = self._path
        due = int(
            path.most_lag[step] if path.most_lag[step] - lag > lag - path.least_lag[step] else path.least_lag[step]
        )
        gap = abs(due - lag)
        if gap < 1 or not self._leeway[step] or path.new[step] - last > _RECENT + gap:
            return None
        longer, shorter = (ours, theirs) if due > lag else (theirs, ours)
        if not len(longer.times):
            return None
        spare = int(np.searchsorted(longer.times, longer.times[0] + gap + LEEWAY))
        for passed in range(min(spare, _CHUNK) + 1):
            for also in range(min(len(shorter.times), 1) + 1):  # a write that changes nothing is left out
                counts = (passed, also) if due > lag else (also, passed)
                a, b = ours[counts[0] :], theirs[counts[1] :]
                if sum(counts) and len(a.times) and len(b.times):
                    then = a.times[0] - b.times[0]
                    if (
                        a.values[0] == b.values[0]
                        and abs(then - due) <= LEEWAY
                        and abs(then - due) + 0.5 < abs(then - lag)
                    ):
                        return *counts, due
                elif sum(counts) and not len(a.times) and not len(b.times) and not also:
                    return *counts, due
        return None

    def _after(self, ours: _Voice, theirs: _Voice, step: int) -> tuple[_Voice, _Voice]:
        """Both runs from a little later, at the first writes that agree again."""
        step += 1
        if not self._heard[step - 1]:
            step += int(self._heard[step:].argmax()) if self._heard[step:].any() else len(self._heard)
        if step >= len(self._heard):
            return ours[:0], theirs[:0]
        ours, theirs = (
            ours[int(np.searchsorted(ours.times, self._path.new[step] - 1)) :],
            theirs[int(np.searchsorted(theirs.times, self._path.old[step] - 1)) :],
        )
        lag = int(self._path.new[step] - self._path.old[step])
        # Either run may have made a few of these writes before the place where we cut.
        slipped = [
            int(np.searchsorted(v.times, frames[step] + LEEWAY))
            for v, frames in ((ours, self._path.new), (theirs, self._path.old))
        ]
        skips = [(n, 0) for n in range(min(slipped[0], 8) + 1)] + [(0, n) for n in range(1, min(slipped[1], 8) + 1)]
        best = max(skips, key=lambda skip: self._agreeing(ours[skip[0] :][:64], theirs[skip[1] :][:64], lag))
        return ours[best[0] :], theirs[best[1] :]

    def _other_lengths(
        self, pairs: list[tuple[Times, Times, NDArray[np.uint32]]], names: tuple[str, ...]
    ) -> Iterator[SoundChange]:
        """The leeway would hide a note that is usually a frame longer, or that is now too short to hear."""
        starts, values, new, old = (
            np.concatenate(parts)
            for parts in zip(*((a[:-1], _with_next(v), np.diff(a), np.diff(b)) for a, b, v in pairs), strict=True)
        )
        odd = (np.abs(new - old) > 0.75) & (np.minimum(new, old) < 12)
        steps = self._steps(starts, self._path.new)
        for wait in self._path.waits:
            its = (wait.first <= steps) & (steps < wait.end) & self._heard[steps] & (np.abs(new - old) > 0.75)
            if abs(np.sign(new - old)[its].sum()) >= MOST_PAUSES:
                first, last = starts[its][[0, -1]].astype(int) + 1
                yield SoundChange(
                    int(first), int(last), Heard.OTHER_PACE, names, float(new[its].sum() / max(old[its].sum(), 1))
                )
        is_judged = (self._path.leeway[steps] <= 1) | (np.minimum(new, old) < UNHEARD)  # a wait may stretch a note
        for value in np.unique(values[odd]):
            its = (values == value) & self._heard[steps] & is_judged
            is_usual = 2 * np.count_nonzero(its & odd) > np.count_nonzero(its)
            its, is_always = its & odd, odd[its].all()
            longer = (new - old)[its]
            if is_usual and abs(np.sign(longer).sum()) == len(longer):
                if len(longer) >= 3 or (is_always and np.minimum(new, old)[its].max() < UNHEARD):
                    first, last = starts[its][[0, -1]].astype(int) + 1
                    yield SoundChange(int(first), int(last), Heard.OTHER_LENGTH, names, float(longer.mean()))


def _longer_sweep(ours: _Voice, theirs: _Voice, a: _Voice, b: _Voice, leeway: float) -> tuple[int, int, float] | None:
    """A sweep that is stopped a frame later gets a step further. `a` and `b` are the writes that agreed before."""
    lag = float(a.times[-1] - b.times[-1])
    for sign, longer, shorter, before in (1, ours, theirs, a), (-1, theirs, ours, b):
        for passed in (
            range(1, min(int(leeway), len(longer.times) - 1) + 1)
            if len(before.times) > 2 and len(shorter.times)
            else ()
        ):
            later = float(longer.times[passed] - shorter.times[0]) - sign * lag
            is_sweep = _goes_on(before.values[-3:], longer.values[:passed])
            is_sweep &= longer.times[passed] - longer.times[0] < later + 0.25
            if is_sweep and longer.values[passed] == shorter.values[0] and passed / 2 < later <= leeway + 0.1:
                return passed * (sign > 0), passed * (sign < 0), lag + sign * later
    return None


def _with_next(values: NDArray[np.uint32]) -> NDArray[np.int64]:
    """A note is known by its value and the next, since other sounds may use that value too."""
    return values[:-1].astype(np.int64) << 32 | values[1:]


def _goes_on(before: NDArray[np.uint32], after: NDArray[np.uint32]) -> bool:
    """Whether the values keep moving by the same step, or by the same two steps in turn."""
    values = np.concatenate([before, after])
    steps = np.diff(values.astype(np.uint8) if values.max() < 256 else values)  # a byte may wrap round
    return bool((steps[2:] == steps[1:-1]).all() or (steps[2:] == steps[:-2]).all())


def _merged(faults: list[SoundChange]) -> list[SoundChange]:
    changes: list[SoundChange] = []
    for fault in sorted(faults, key=lambda fault: fault.first):
        last = changes[-1] if changes else None
        repeats = last and (last.how, last.registers, round(last.amount)) == (
            fault.how,
            fault.registers,
            round(fault.amount),
        )
        if last and (repeats or fault.first - last.last <= _RECENT):
            registers = tuple(dict.fromkeys(last.registers + fault.registers))
            changes[-1] = SoundChange(last.first, max(last.last, fault.last), last.how, registers, last.amount)
        else:
            changes.append(fault)
    return changes
