"""Joins the probe to the VIC-20. A place is an address."""

import numpy as np

from machines.chips.m6502 import observing as m6502
from machines.common.jit import bind
from machines.common.machine import Decoded
from machines.common.probe import records
from machines.common.probe.reading import Probe, Spot
from machines.common.record import Marks, wide
from machines.vic20 import log
from machines.vic20.bus import BASIC
from machines.vic20.models import Model
from machines.vic20.state import OBSERVED, Vic20

_LONGEST_INSTRUCTION = 8


class Vic20Probe(Probe):
    sample_shift = 3

    def __init__(self, m: Vic20, model: Model) -> None:
        super().__init__(m.probe)
        self._m, self.memory = m, m.memory
        self.clock_rate = model.clock

    @property
    def clock(self) -> int:
        return clock(self._m)

    @property
    def frame_start(self) -> int:
        return self._m.frame_start

    @property
    def line_clocks(self) -> int:
        return self._m.video.line_cycles

    @property
    def first_line(self) -> int:
        return self._m.video.first_line

    def place_of(self, spot: Spot) -> int | None:
        return spot.address if spot.address < BASIC else None

    def decode(self, code: bytes, address: int) -> Decoded:
        return m6502.decode(code, address)

    def _here(self) -> int:
        return here(self._m)

    def _bank_of(self, place: int) -> None:
        return None

    def _observe_at(self, addresses: Marks) -> None:
        marks = self._m.host.marks
        marks &= 0xFFFF ^ OBSERVED
        marks |= addresses * np.uint16(OBSERVED)


@bind(records.here, Vic20)
def here(m: Vic20) -> int:
    address = m.cpu.pc & 0xFFFF
    return address << 16 | address


@bind(records.opcode_here, Vic20)
def opcode_here(m: Vic20) -> int:
    return wide(m.memory[m.cpu.pc & 0xFFFF])


@bind(records.flow_here, Vic20)
def flow_here(m: Vic20) -> int:
    return m6502.flow(records.opcode_here(m))


@bind(records.deed_here, Vic20)
def deed_here(m: Vic20) -> int:
    return 0


@bind(records.stack_pointer, Vic20)
def stack_pointer(m: Vic20) -> int:
    return m.cpu.sp


@bind(records.clock, Vic20)
def clock(m: Vic20) -> int:
    return m.cpu.clock


@bind(records.shift_clock, Vic20)
def shift_clock(m: Vic20, clocks: int) -> int:
    """No chip can go back, nor go more than an instruction past the frame's end."""
    cpu = m.cpu
    clocks = min(clocks, max(m.frame_end + _LONGEST_INSTRUCTION - cpu.clock, 0))
    clocks = max(clocks, min(max(m.via1.clock, m.via2.clock, m.frame_start + m.sound.cycle) - cpu.clock, 0))
    # These say that the last instruction puts off an interrupt.
    cpu.branched_at += clocks if cpu.branched_at == cpu.clock else 0
    cpu.mask_changed_at += clocks if cpu.mask_changed_at == cpu.clock else 0
    cpu.clock += clocks
    log.bring_back(m)
    return clocks


@bind(records.cycles_in, Vic20)
def cycles_in(m: Vic20, clocks: int) -> int:
    return clocks


@bind(records.main_registers, Vic20)
def main_registers(m: Vic20) -> int:
    """The last result stands for the flags, which take long to put together."""
    cpu = m.cpu
    return cpu.a | cpu.x << 8 | cpu.y << 16 | cpu.sp << 24 | cpu.zero_from << 32


@bind(records.registers_hash, Vic20)
def registers_hash(m: Vic20) -> int:
    return m6502.registers_hash(m.cpu)


@bind(records.stores, Vic20)
def stores(m: Vic20) -> int:
    return m.host.logged


@bind(records.changed_memory, Vic20)
def changed_memory(m: Vic20, stores_before: int) -> bool:
    """The bus logs only the writes that change something."""
    return m.host.logged != stores_before
