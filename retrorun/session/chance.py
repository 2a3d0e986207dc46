"""What a game has read from its timers and other sources of chance, so that a later build can be given the same."""

from array import array
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from machines.common import chance as reads
from machines.common.machine import HasChance
from machines.common.record import I64, U32, U64, Marks
from retrorun.session.container import pack, unpacking

VERSION = 1
MOST_NOTED = 4 << 20
MOST_STORED, STORED_EACH_FRAME = 8192, 4  # for each source: whichever comes to more
_UNTALLIED = 4096  # reads
_EVIDENCE, _STEADY = 8, 4  # reads from one place; and different values, of which so few are no chance


class Chance(NamedTuple):
    """The values that a game read, by the name of each source."""

    values: Mapping[str, bytes]  # 32 bits each: the source's setting << 8 | the value
    waits: Mapping[str, bytes]  # the opcodes that follow it in loops that only wait for it
    is_whole: bool = True


NO_CHANCE = Chance({}, {})


class Read(NamedTuple):
    source: str
    address: int  # of the instruction after it
    given: int
    true: int


class _Tally(NamedTuple):
    """Of the start of a log, so that going back to a state need not go through all of it."""

    length: int
    used: I64  # of each source
    waits: Marks  # by source and opcode

    def plus(self, log: "array[int]", length: int) -> "_Tally":
        more = np.frombuffer(log[self.length : length], np.uint64)
        used = np.bincount(_field(more, reads.SOURCE_SHIFT, 15), minlength=reads.MOST_SOURCES)
        waits, shown = self.waits.copy(), more[_field(more, reads.WAIT_SHIFT, 1) != 0]
        waits[_field(shown, reads.SOURCE_SHIFT, 15), _field(shown, reads.OPCODE_SHIFT, 255)] = True
        return _Tally(length, self.used + used, waits)


_NO_TALLY = _Tally(0, np.zeros(reads.MOST_SOURCES, np.int64), np.zeros((reads.MOST_SOURCES, 256), bool))


class Noted(NamedTuple):
    """The log at one moment. It shares its array with later moments."""

    reads: "array[int]"
    length: int
    tally: _Tally = _NO_TALLY


NOTHING_NOTED = Noted(array("Q"), 0)


class ChanceLog:
    def __init__(self, machine: HasChance) -> None:
        self.tap, self._sources, self._clocks = machine.chance, machine.chance_sources, machine.chance_clocks
        self._given, self._given_waits = NO_CHANCE, _NO_TALLY.waits
        self._offers: dict[int, U32] = {}
        self.noted = Noted(array("Q"), 0)
        self._offered_from, self._noted_since_offers = _NO_TALLY.used, 0

    def give(self, chance: Chance) -> None:
        """From power-on, each source gives these values in turn, and then its true ones."""
        self._given, self._given_waits = chance, _NO_TALLY.waits.copy()
        for source, name in enumerate(self._sources):
            self._given_waits[source, list(chance.waits.get(name, b""))] = True
        numbered = enumerate(self._sources)
        self._offers = {n: np.frombuffer(chance.values[name], "<u4") for n, name in numbered if name in chance.values}
        self.restore(self.noted)

    def end_frame(self) -> None:
        """Call it when `tap.count` is not 0."""
        tap, (log, length, tally) = self.tap, self.noted
        if length < MOST_NOTED:
            log = log if length == len(log) and length else log[:length]
            log.frombytes(tap.reads[: tap.count].tobytes())
            tally = tally if len(log) < tally.length + _UNTALLIED else tally.plus(log, len(log))
            self.noted = Noted(log, len(log), tally)
        self._noted_since_offers += tap.count
        tap.count = 0
        if self._noted_since_offers > reads.MOST_OFFERED - reads.MOST_READS:
            self._offer(self._offered_from + tap.used)

    def restore(self, noted: Noted) -> None:
        self.noted, tally = noted, noted.tally.plus(noted.reads, noted.length)
        self.tap.waits[:] = tally.waits | self._given_waits
        self.tap.count = self.tap.polls[:] = 0
        self._offer(tally.used)

    def taken(self) -> Chance:
        """The values that the game got, leaving out those that its waiting loops saw."""
        log = self._log(self.noted)
        waits, sources = self._waits(), _field(log, reads.SOURCE_SHIFT, 15)
        counts = ~waits[sources, _field(log, reads.OPCODE_SHIFT, 255)]
        values = {
            name: _field(log[counts & (sources == number)], 0, 0xFFFFFF).astype("<u4").tobytes()
            for number, name in enumerate(self._sources)
        }
        values = {name: words for name, words in values.items() if words}
        places = {name: bytes(np.flatnonzero(waits[n]).tolist()) for n, name in enumerate(self._sources)}
        return Chance(values, {name: places[name] for name in values})

    def since(self, earlier: Noted) -> list[Read]:
        log = self._log(self.noted)
        waits, log = self._waits(), log[earlier.length :]
        log = log[~waits[_field(log, reads.SOURCE_SHIFT, 15), _field(log, reads.OPCODE_SHIFT, 255)]]
        return [
            Read(
                self._sources[r >> reads.SOURCE_SHIFT & 15],
                r >> reads.ADDRESS_SHIFT & 0xFFFF,
                r & 255,
                r >> reads.TRUE_SHIFT,
            )
            for r in log.tolist()
        ]

    def has_replaced(self) -> bool:
        """Whether the game got a value that was not the true one."""
        log = np.frombuffer(self.noted.reads, np.uint8, 8 * self.noted.length)
        return bool((log[::8] != log[reads.TRUE_SHIFT // 8 :: 8]).any())

    def tells_time(self, chance: Chance) -> bool:
        """Whether any of its sources is also a clock."""
        return any(self._sources[number] in chance.values for number in self._clocks)

    def fitting(self) -> Chance:
        """What it was given, but for the sources that some place no longer reads as it did.

        Giving them would hide a change if the true values have become steady, or if a clock's lie elsewhere.
        """
        log = self._log(self.noted)
        log = log[~self._waits()[_field(log, reads.SOURCE_SHIFT, 15), _field(log, reads.OPCODE_SHIFT, 255)]]
        places = _field(log, reads.ADDRESS_SHIFT, 0xFFFF) << 4 | _field(log, reads.SOURCE_SHIFT, 15)
        unfit = set()
        for place in np.flatnonzero(np.bincount(places) >= _EVIDENCE).tolist():
            its = log[places == place]
            given, true = (np.flatnonzero(np.bincount(_field(its, shift, 255))) for shift in (0, reads.TRUE_SHIFT))
            lies_elsewhere = _is_steadier(given, true) or given[-1] < true[0] or true[-1] < given[0]
            if _is_steadier(true, given) or (lies_elsewhere and place & 15 in self._clocks):
                unfit.add(self._sources[place & 15])
        if not unfit:
            return self._given
        return self._given._replace(values={name: its for name, its in self._given.values.items() if name not in unfit})

    def _offer(self, used: I64) -> None:
        """Gives the machine what comes after so many values of each source."""
        self._offered_from, self._noted_since_offers = used, 0
        self.tap.used[:] = self.tap.offered[:] = 0
        for source, values in self._offers.items():
            coming = values[used[source] :][: reads.MOST_OFFERED]
            self.tap.values[source, : len(coming)], self.tap.offered[source] = coming, len(coming)

    def _waits(self) -> Marks:
        log, length, tally = self.noted
        return tally.plus(log, length).waits | self._given_waits

    @staticmethod
    def _log(noted: Noted) -> U64:
        return np.frombuffer(noted.reads[: noted.length], np.uint64)


def _is_steadier(values: I64, others: I64) -> bool:
    """Of the different values that two builds read."""
    return len(values) <= _STEADY and len(others) >= _EVIDENCE * len(values)


def _field(log: U64, shift: int, mask: int) -> I64:
    return (log >> shift & mask).astype(np.int64)


def encode_chance(chance: Chance, frames: int) -> bytes:
    """Only the first values of each source are kept. The approved build can be run for the rest."""
    values = {name: words[: 4 * max(MOST_STORED, STORED_EACH_FRAME * frames)] for name, words in chance.values.items()}
    header = {"waits": {name: list(chance.waits[name]) for name in values}, "whole": values == chance.values}
    header["most"] = reads.MOST_READS
    return pack("chance", VERSION, header, list(values.values()))


def decode_chance(data: bytes) -> Chance:
    with unpacking("chance", VERSION, data) as (header, blobs):
        waits = {name: bytes(list(opcodes)) for name, opcodes in header["waits"].items()}
        if any(len(blob) % 4 for blob in blobs):
            raise ValueError
        is_whole = bool(header["whole"]) and header.get("most") == reads.MOST_READS  # or a frame may lack some
        return Chance(dict(zip(waits, blobs, strict=True)), waits, is_whole)
