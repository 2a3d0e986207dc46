"""Joins the probe to the Next. A place is an offset in its SRAM."""

import numpy as np

from machines.chips.z80 import observing as z80
from machines.common.jit import bind
from machines.common.machine import Decoded
from machines.common.probe import records
from machines.common.probe.reading import Probe, Spot
from machines.common.record import Marks, wide
from machines.next import memory, paging, raster
from machines.next.state import PAGE_SIZE, RAM_START, Board, now

# CSpect's, low byte first. To a Z80 they are NOP and LD BC,nn, each with a prefix that changes nothing.
_BREAK, _FORMER_BREAK = 0x00FD, 0x01DD
_LONGEST_INSTRUCTION = 24  # ticks


class NextProbe(Probe):
    clock_rate = raster.CLOCKS_PER_SECOND
    sample_shift = 7
    has_ports = True

    def __init__(self, m: Board) -> None:
        super().__init__(m.probe)
        self._m, self.memory = m, m.sram

    @property
    def clock(self) -> int:
        return self._m.frame_start + self._m.clock

    @property
    def frame_start(self) -> int:
        return self._m.frame_start

    @property
    def line_clocks(self) -> int:
        return self._m.host.line_clocks

    @property
    def first_line(self) -> int:
        return self._m.host.paper_line - raster.PAPER_TOP

    def place_of(self, spot: Spot) -> int | None:
        if spot.bank is not None:
            return RAM_START + spot.bank * PAGE_SIZE + spot.address % PAGE_SIZE if spot.bank < paging.PAGES else None
        place = int(self._m.host.read_offsets[spot.address >> 13]) + spot.address
        return place if place >= RAM_START else None

    def decode(self, code: bytes, address: int) -> Decoded:
        return z80.decode(code, address)

    def _here(self) -> int:
        pc = self._m.cpu.pc
        return int(self._m.host.read_offsets[pc >> 13]) + pc << 16 | pc

    def _bank_of(self, place: int) -> int:
        return paging.page_of(place)

    def _observe_at(self, addresses: Marks) -> None:
        marks = self._m.host.marks
        marks &= 0xFF ^ memory.OBSERVED
        marks |= addresses * np.uint8(memory.OBSERVED)


@bind(records.here, Board)
def here(m: Board) -> int:
    address = m.cpu.pc & 0xFFFF
    return memory.read_place(m, address) << 16 | address


@bind(records.opcode_here, Board)
def opcode_here(m: Board) -> int:
    first = memory.peek(m, m.cpu.pc)
    return first | memory.peek(m, m.cpu.pc + 1) << 8 if z80.is_prefix(first) else first


@bind(records.flow_here, Board)
def flow_here(m: Board) -> int:
    return z80.flow(records.opcode_here(m))


@bind(records.deed_here, Board)
def deed_here(m: Board) -> int:
    opcode = records.opcode_here(m)
    if opcode == _BREAK or opcode == _FORMER_BREAK:
        return records.BREAK << 16
    return z80.port_access(m.cpu, opcode, memory.peek(m, m.cpu.pc + 1))


@bind(records.stack_pointer, Board)
def stack_pointer(m: Board) -> int:
    """A stack may start at 0, which is the top of memory."""
    return m.cpu.sp or 0x10000


@bind(records.clock, Board)
def clock(m: Board) -> int:
    return m.frame_start + now(m)


@bind(records.shift_clock, Board)
def shift_clock(m: Board, clocks: int) -> int:
    """By whole ticks. No device can go back, and the CPU must not be held past an interrupt's pulse."""
    shift = m.host.speed_shift
    ticks = min(clocks >> shift, max((m.host.deadline - now(m) >> shift) + _LONGEST_INSTRUCTION, 0))
    ticks = max(ticks, -(now(m) - max(m.clock, m.host.touched_at) >> shift))
    m.cpu.ticks += ticks
    return ticks << shift if ticks != clocks >> shift else clocks


@bind(records.cycles_in, Board)
def cycles_in(m: Board, clocks: int) -> int:
    return clocks >> m.host.speed_shift


@bind(records.main_registers, Board)
def main_registers(m: Board) -> int:
    registers = 0
    for number in range(8):
        registers = registers << 8 | wide(m.cpu.bytes[number])
    return registers


@bind(records.registers_hash, Board)
def registers_hash(m: Board) -> int:
    return z80.registers_hash(m.cpu)


@bind(records.stores, Board)
def stores(m: Board) -> int:
    return m.host.journal.count


@bind(records.changed_memory, Board)
def changed_memory(m: Board, stores_before: int) -> bool:
    for entry in range(stores_before, min(m.host.journal.count, stores_before + 2)):
        if memory.differs_since(m, entry):
            return True
    return False
