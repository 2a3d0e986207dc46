"""What differs between two builds' memories at one moment, less the addresses that have moved with their targets."""

from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from machines.common.machine import Decoded
from machines.common.record import I64, U8
from retrorun.replay.compare.causes.image import PAGE
from retrorun.replay.compare.causes.layout import Layout
from retrorun.replay.compare.causes.sites import in_view

_MOST_BYTES = 1 << 15
_MOST_DIFFERENCES = 200
_MOST_DECODED = 300  # instructions
_LONGEST_INSTRUCTION = 4
_LONGEST_EDIT = 12  # bytes of code
_CODE_GAP, _VARIABLE_GAP, _DATA_GAP = 2, 4, 32  # the furthest apart that two bytes of one difference may be
_HALVES_APART = (2, -2, 4, -4, 5, -5)  # as in `lda #<text / sta pointer / lda #>text`
_LONGEST_TEXT = 256
_STACK = 32  # bytes on either side of its pointer


class Kind(Enum):
    DATA = auto()  # or code that never ran
    OPERAND = auto()
    OPCODE = auto()
    REWRITTEN = auto()  # the old bytes would not fit in: there are many, or they are an address that has moved


class Difference(NamedTuple):
    kind: Kind
    start: int  # the place of its first instruction, or else of its first byte
    old_start: int
    places: I64
    old: U8
    new: U8
    may_be_moved: bool  # it differs as half of a moved address would

    def only(self, indexes: list[int]) -> "Difference":
        """With some of its bytes."""
        skipped = int(self.places[indexes[0]]) - self.start if self.kind is Kind.DATA else 0
        part = self._replace(start=self.start + skipped, old_start=self.old_start + skipped)
        return part._replace(places=self.places[indexes], old=self.old[indexes], new=self.new[indexes])


class Differences:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._new, self._old = layout, layout.new, layout.old
        self._labels = np.array(sorted(self._new.labels.values()), np.int64)
        self._built_places, self._built_bytes = np.zeros(0, np.int64), np.zeros(0, np.uint8)
        shifts = layout.known_shifts
        self._half_shifts = {half & 0xFF for shift in shifts for half in (shift, shift >> 8, (shift >> 8) + 1)}

    def as_built(self) -> list[Difference]:
        """Ask at power-on, and before `made_in_play`."""
        places = self._built_places = self._layout.unlike()[:_MOST_BYTES]
        self._built_bytes = self._new.memory[places]
        return self._among(places, self._new.code_in_memory(), _DATA_GAP)

    def made_in_play(self) -> list[Difference]:
        """What now differs, and did not at power-on or has been written since."""
        intact = self._built_places[self._new.memory[self._built_places] == self._built_bytes]
        places = self._layout.unlike()[: 2 * _MOST_BYTES]
        return self._among(places[~np.isin(places, intact, assume_unique=True)], self._new.code, _VARIABLE_GAP)

    def may_have_moved(self, was: int, now: int) -> bool:
        """Whether a register's values are equal, or differ as a moved address or half of one would."""
        is_half = max(was, now) <= 0xFF and now - was & 0xFF in self._half_shifts
        return bool(was == now or is_half or self._layout.address_shifts[was & 0xFFFF] == now - was)

    def resized(self) -> list[Difference]:
        """Data, such as a text, that has another length. Its old bytes may reach into what follows it."""
        found = []
        for added, removed, rest in self._layout.seams:
            length = min(len(removed) + rest, _LONGEST_TEXT, len(self._new.memory) - added.start)
            places = np.arange(added.start, added.start + length)
            first, end = np.searchsorted(self._new.code, [added.start - _LONGEST_INSTRUCTION + 1, added.start + length])
            old, new = self._old.memory[removed.start :][:length].copy(), self._new.memory[places]
            if first == end and (old != new).any():
                found.append(Difference(Kind.DATA, added.start, removed.start, places, old, new, False))
        return found

    def _among(self, places: I64, code: I64, data_gap: int) -> list[Difference]:
        """The smallest first."""
        places = places[self._is_the_games(places)]
        places = places[~self._is_moved_address(places)]
        places, starts = self._with_instructions(places, code)
        is_code = starts >= 0
        is_apart = np.diff(places) > np.where(is_code[1:], _CODE_GAP, data_gap)
        is_apart |= (np.diff(np.searchsorted(self._labels, places, "right")) > 0) | (is_code[1:] != is_code[:-1])
        edges = [0, *(np.flatnonzero(is_apart) + 1).tolist(), len(places)] if len(places) else []
        runs = sorted(pairwise(edges), key=lambda run: run[1] - run[0])[:_MOST_DIFFERENCES]
        old = self._old.memory[self._layout.old_places(places)]
        found = (self._difference(places[first:end], old[first:end], int(starts[first])) for first, end in runs)
        return [each for each in found if not (each.may_be_moved and self._is_label_in_halves(each))]

    def _difference(self, places: I64, old: U8, instruction: int) -> Difference:
        first, last = int(places[0]), int(places[-1])
        start = first if instruction < 0 else instruction
        old_start = self._layout.old_place(first) - (first - start)
        if instruction < 0:
            kind = Kind.DATA
        elif last - first >= _LONGEST_EDIT:
            kind = Kind.REWRITTEN
        else:
            kind = self._kind_of_edit(self._old.decode(old_start), self._new.decode(start))
        new = self._new.memory[places]
        return Difference(kind, start, old_start, places, old, new, self._half_shifts.issuperset((new - old).tolist()))

    def _kind_of_edit(self, was: Decoded, now: Decoded) -> Kind:
        if was.shape != now.shape:
            return Kind.OPCODE
        is_stale = was.address is not None and self._layout.address_shifts[was.address]
        return Kind.REWRITTEN if is_stale else Kind.OPERAND

    def _is_label_in_halves(self, difference: Difference) -> bool:
        """Whether it is one byte of a moved label's address, and the other is loaded close by."""
        place, was, now = int(difference.places[0]), int(difference.old[0]), int(difference.new[0])
        old_place = difference.old_start + place - difference.start
        others = zip(
            self._old.memory.take(np.add(old_place, _HALVES_APART), mode="wrap").tolist(),
            self._new.memory.take(np.add(place, _HALVES_APART), mode="wrap").tolist(),
            strict=True,
        )
        return any(
            words in self._layout.moved_labels
            for old, new in others
            for words in ((old << 8 | was, new << 8 | now), (was << 8 | old, now << 8 | new))
        )

    def _is_the_games(self, places: I64) -> NDArray[np.bool_]:
        """The system's ROM and the chips are not, and what calls leave on the stack differs whenever code has."""
        game, chips = self._new.game, self._new.chips
        is_own = np.isin(places // PAGE, list(self._new.pages)) & ((places < chips.start) | (places >= chips.stop))
        pointer = game.memory["cpu.sp"]
        top = pointer if pointer > 0xFF else 0x100 | pointer
        if (stack := game.cpu.probe.place_of(in_view(game, top))) is None:
            return is_own
        after = self._labels[self._labels > stack]
        before = self._labels[self._labels < stack]
        low, high = max([stack - _STACK, *(before[-1:] + 2)]), min([stack + _STACK, *after[:1]])
        return np.asarray(is_own & ((places < low) | (places >= high)))

    def _is_moved_address(self, places: I64) -> NDArray[np.bool_]:
        """Whether each is the low or the high byte of one."""
        old_places, is_moved = self._layout.old_places(places), np.zeros(len(places), bool)
        for back in (0, 1):
            was, now = _words(self._old.memory, old_places - back), _words(self._new.memory, places - back)
            is_moved |= self._layout.address_shifts[was] == now - was
        return is_moved

    def _with_instructions(self, places: I64, code: I64) -> tuple[I64, I64]:
        """Leaves out jumps that have followed their targets. Gives the start of each byte's instruction too, or -1."""
        starts = np.append(-_LONGEST_INSTRUCTION, code)[np.searchsorted(code, places, "right")]
        starts[places - starts >= _LONGEST_INSTRUCTION] = -1
        kept = np.ones(len(places), bool)
        for index in np.flatnonzero(starts >= 0)[:_MOST_DECODED].tolist():
            start = int(starts[index])
            now = self._new.decode(start)
            if places[index] >= start + now.length:
                starts[index] = -1
            elif now.leads_there and (was := self._old.decode(self._layout.old_place(start))).shape == now.shape:
                kept[index] = (now.address or 0) - (was.address or 0) not in {0, *self._layout.known_shifts}
        return places[kept], starts[kept]


def _words(memory: U8, places: I64) -> I64:
    return memory.take(places, mode="wrap") | memory.take(places + 1, mode="wrap").astype(np.int64) << 8
