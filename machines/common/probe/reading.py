"""The probe as Python sees it: `machine.probe`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import IntEnum, IntFlag
from typing import NamedTuple

import numpy as np

from machines.common.machine import Decoded
from machines.common.probe import records as r
from machines.common.probe.helm import Steering
from machines.common.probe.records import Counters, ProbeState
from machines.common.record import I32, I64, U8, U16, Marks, mirror, sparse


class Level(IntEnum):
    """Each includes those before it, and is slower."""

    OFF = r.OFF
    INSTRUCTIONS = r.INSTRUCTIONS  # their count, the last few, and how often each ran
    CALLS = r.CALLS  # the call stack
    CYCLES = r.CYCLES  # by address and by chain of calls


class Entered(IntEnum):
    CALL = r.CALL
    RETURN = r.RETURN  # to somewhere that no known call came from
    JUMP = r.JUMP
    INDIRECT_JUMP = r.INDIRECT_JUMP
    INTERRUPT = r.INTERRUPT


class Deed(IntFlag):
    """Something other than a memory access that an instruction does, and that a debugger can stop after."""

    PORT_IN = r.PORT_IN
    PORT_OUT = r.PORT_OUT
    BREAK = r.BREAK  # an opcode that another emulator takes for a breakpoint


class Spot(NamedTuple):
    address: int
    bank: int | None  # as `HasCpu.bank_at` had it


class Call(NamedTuple):
    entry: Spot  # what was called, or the interrupt's handler
    site: Spot  # the call instruction, or the instruction that the interrupt put off
    stack_pointer: int  # just after the return address was pushed
    is_interrupt: bool
    made_at: int  # by the count of instructions


class Done(NamedTuple):
    deed: Deed
    port: int
    by: Spot


class Count(NamedTuple):
    runs: int
    cycles: int


class Node(NamedTuple):
    """A stretch of code, under one chain of calls."""

    parent: int  # the node that called it or, if it was jumped to, the one that the call began in; or a root
    start: Spot
    entered: Entered
    origin: Spot  # of the first instruction that led there
    calls: int
    cycles: int  # with no callees
    waiting: int  # of those


class Load(NamedTuple):
    """How busy the CPU was in a frame, in cycles."""

    cycles: int
    busy: int
    unbroken: int  # the longest that it went without a wait, which may have begun frames earlier

    @property
    def worst(self) -> int:
        return max(self.busy, self.unbroken)


MAIN, INTERRUPTS = r.MAIN, r.INTERRUPTS
_ADDRESSES = 0x10000


class Probe(ABC):
    """The instruction count, the call stack and the last instructions are rewound with the machine. Counts are not.

    All is up to date whenever the machine has stopped. Each machine supplies the abstract members.
    """

    clock_rate: int  # clocks a second
    memory: U8  # by place
    sample_shift: int
    has_ports = False

    def __init__(self, state: ProbeState) -> None:
        self._state = state
        self.counters = sparse(Counters)  # for the machine's entry
        self._counters: Counters = mirror(self.counters)
        self.helm = Steering(self.counters["helm"].view((np.record, r.Helm.dtype)), self._counters.helm)
        self.level = Level.OFF
        self._measured, self._load = (0, 0, 0), Load(0, 0, 0)
        self._heeded: Sequence[int] = ()
        self._places_run: I64 = np.zeros(0, np.int64)

    @property
    @abstractmethod
    def clock(self) -> int:
        """Clocks since power-on. It is the only reading that needs no `start`."""

    @property
    @abstractmethod
    def frame_start(self) -> int:
        """The clock at which the present frame began, or at which the last one ended."""

    @property
    @abstractmethod
    def line_clocks(self) -> int: ...

    @property
    @abstractmethod
    def first_line(self) -> int:
        """The line of the frame that is the top row of the picture."""

    @abstractmethod
    def place_of(self, spot: Spot) -> int | None:
        """The spot's index in `memory`, or None in the system's own ROM. With no bank, it uses what is paged in now."""

    @abstractmethod
    def decode(self, code: bytes, address: int) -> Decoded:
        """`code` is the four bytes there."""

    @abstractmethod
    def _here(self) -> int: ...

    @abstractmethod
    def _bank_of(self, place: int) -> int | None: ...

    @abstractmethod
    def _observe_at(self, addresses: Marks) -> None:
        """The CPU's innermost loop passes the others by."""

    def start(self, level: Level) -> None:
        """Observes at this level or more from now on. Calls that were made before are not known."""
        c = self._counters
        if level >= Level.CYCLES and not c.last_node:
            c.sample_shift = self.sample_shift
            c.node = c.last_node = INTERRUPTS + 1
            c.nodes[c.node, [r.START, r.ENTERED_BY, r.ORIGIN]] = self._here(), r.INDIRECT_JUMP, self._here()
            self._state.calls[:, r.CALLER] = c.node
        if level > self.level:
            self._set_level(level)

    def stop(self) -> None:
        self._set_level(Level.OFF)

    def _set_level(self, level: Level) -> None:
        self.level = level
        self._observe_at(np.full(_ADDRESSES, level > Level.OFF))
        self.restored()

    def restored(self) -> None:
        """The machine calls this after its state was overwritten."""
        p, c = self._state, self._counters
        if min(p.level, self.level) < Level.CALLS:
            p.calls_known = 0
        p.level, p.stop_at, p.flow, p.hurried = self.level, 0, r.SETTLED, 0
        p.leaving = 0
        self.heed(self._heeded)
        if self.level:
            p.spot = p.resume = self._here()
            c.clock = c.wait_ended = self.clock
            c.loop.head, c.unbroken = -1, 0
            self._measured = c.clock, c.cycles, c.waiting

    # Level.INSTRUCTIONS

    @property
    def instructions(self) -> int:
        """Each `step` is one, and so is each round of an instruction that repeats."""
        return r.instructions(self._state)

    def stop_at(self, instructions: int | None) -> None:
        """Has `run_frame` return a step's `Stop` when the count gets there, once. Restoring a state cancels it."""
        self._state.stop_at = instructions or 0

    def last_instructions(self, most: int) -> list[Spot]:
        """The oldest first. About a thousand are kept, and more of a loop."""
        p, spots = self._state, list[int]()
        for entry in p.trail[np.arange(max(p.trailed - r.TRAIL, 0), p.trailed) % r.TRAIL].tolist():
            if entry >= 0:
                spots.append(entry)
                continue
            times, length = divmod(-entry, 1 << 16)
            spots = spots + spots[-length:] * min(times, most // length + 1) if length <= len(spots) else []
        return [self._spot(spot) for spot in spots[max(len(spots) - most, 0) :]]

    def counts(self) -> dict[Spot, Count]:
        """The runs and cycles of each instruction that has run. One that ran at two addresses is under the first."""
        c, places = self._counters, self.places_run()
        counts = map(Count, c.place_runs[places].tolist(), c.place_cycles[places].tolist())
        return dict(zip(self._spots_at(places), counts, strict=True))

    def first_opcodes(self) -> dict[Spot, int]:
        """The first byte of each instruction that has run, as it was on its first run."""
        c, places = self._counters, self.places_run()
        return dict(zip(self._spots_at(places), (c.place_opcodes[places] & 0xFF).tolist(), strict=True))

    def runs(self, places: I64) -> I64:
        """How often the instruction at each of these has run."""
        return self._counters.place_runs.take(places)

    def addresses(self, places: I64) -> U16:
        """At which these first ran."""
        return self._counters.place_addresses.take(places)

    def overlook(self, addresses: Marks) -> None:
        """The code at these now runs at full speed. Only the `runs` of other code are then to be trusted."""
        self._observe_at(~addresses)

    def places_intact(self, memory: U8 | None = None) -> I64:
        """Those that have run, and hold the opcode that they then had: now, or in another state of the memory."""
        places, memory = self.places_run(), self.memory if memory is None else memory
        return np.asarray(places[memory[places] == self._counters.place_opcodes[places] & 0xFF])

    def places_run(self) -> I64:
        """In rising order."""
        c = self._counters
        if len(self._places_run) != c.first_runs:
            self._places_run = np.sort(c.places_run[: c.first_runs]).astype(np.int64)
        return self._places_run

    def _spots_at(self, places: I64) -> Iterator[Spot]:
        return map(self._spot, (places << 16 | self._counters.place_addresses[places]).tolist())

    # Level.CALLS

    def call_stack(self) -> list[Call]:
        """The innermost first, and at most 256."""
        p = self._state
        rows = (p.calls[(p.calls_made - 1 - outwards) % r.MOST_CALLS].tolist() for outwards in range(p.calls_known))
        return [
            Call(
                self._spot(row[r.ENTRY]),
                self._spot(row[r.SITE]),
                row[r.SLOT],
                bool(row[r.IS_INTERRUPT]),
                row[r.MADE_AT],
            )
            for row in rows
        ]

    def heed(self, deeds: Sequence[int]) -> None:
        """Stops after each of these deeds, as after a step. Such a stop cancels `stop_at`.

        There are 256 sets of `Deed`, indexed by the low byte of the port. A break counts as port 0.
        """
        self._heeded = deeds
        self._state.heeds_deeds, self._state.heeded[:] = len(deeds), deeds or 0

    def done(self) -> Done | None:
        """The heeded deed of the last instruction."""
        p = self._state
        if not 0 < p.deed_count == self.instructions:
            return None
        return Done(Deed(p.deed >> 16), p.deed & 0xFFFF, self._spot(p.deed_spot))

    def stop_on_leaving(self, call: Call | None) -> None:
        """While it heeds deeds, also stops after each instruction that may have ended this call."""
        self._state.leaving = call.stack_pointer + 1 if call else 0

    # Level.CYCLES

    @property
    def cycles(self) -> int:
        """The CPU's own cycles, at whatever speed it ran, including those in which it was held."""
        return self._counters.cycles

    @property
    def waiting(self) -> int:
        """The cycles that were spent halted, or in a loop that changed nothing."""
        return self._counters.waiting

    def count_as_waiting(self, start: Spot, length: int) -> None:
        """From now on, counts the instructions in these bytes as waiting, whatever they do."""
        for address in range(start.address, min(start.address + length, 0x10000)):
            if (place := self.place_of(start._replace(address=address))) is not None:
                self._counters.place_waits[place] = 1
        self._counters.loop.uneven_at = self._state.trailed

    def last_frame(self) -> Load:
        """Ask after every frame, or it covers all since it was last asked."""
        c = self._counters
        (since, cycles, waiting), clock = self._measured, c.clock
        if clock > since:
            now = self._measured = clock, c.cycles, c.waiting
            cycles, waiting = now[1] - cycles, now[2] - waiting
            unbroken = max(c.unbroken, clock - c.wait_ended) * cycles // (clock - since)
            self._load, c.unbroken = Load(cycles, max(cycles - waiting, 0), unbroken), 0
        return self._load

    def tree(self) -> dict[int, Node]:
        """By number. A node comes after its parent."""
        c, first = self._counters, INTERRUPTS + 1
        return {
            number: Node(
                row[r.PARENT],
                self._spot(row[r.START]),
                Entered(row[r.ENTERED_BY]),
                self._spot(row[r.ORIGIN]),
                row[r.ENTRIES],
                row[r.SPENT],
                row[r.WAITED],
            )
            for number, row in enumerate(c.nodes[first : c.last_node + 1].tolist(), first)
        }

    def samples(self, start: int, end: int) -> I32:
        """The node at every `1 << sample_shift` clocks of the last frame, or its complement where it was waiting."""
        first, last = (-(-clock >> self.sample_shift) for clock in (start, end))
        return self._counters.samples.take(np.arange(first, last) & len(self._counters.samples) - 1)

    def _spot(self, spot: int) -> Spot:
        return Spot(spot & 0xFFFF, self._bank_of(spot >> 16))
