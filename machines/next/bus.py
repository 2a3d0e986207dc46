"""Wires the CPU to the board."""

from machines.chips.z80 import registers as z80
from machines.common.jit import bind
from machines.common.probe import points as probe
from machines.next import (
    chance,
    divmmc,
    interrupts,
    memory,
    ports,
    registers,
    schedule,
)
from machines.next.state import Board, note_effect

_BLOCK_ROUND_TICKS = 21


@bind(z80.read_code, Board)
def _read_code(m: Board, address: int) -> int:
    m.cpu.ticks += memory.wait_states(m, address)
    return memory.peek(m, address)


@bind(z80.read_data, Board)
def _read_data(m: Board, address: int) -> int:
    m.cpu.ticks += memory.wait_states(m, address)
    return memory.read(m, address)


@bind(z80.write_data, Board)
def _write_data(m: Board, address: int, value: int) -> None:
    memory.write(m, address, value)


@bind(z80.read_port, Board)
def _read_port(m: Board, port: int) -> int:
    return ports.read(m, port, False)


@bind(z80.write_port, Board)
def _write_port(m: Board, port: int, value: int) -> None:
    ports.write(m, port, value & 0xFF, False)


@bind(z80.write_nextreg, Board)
def _write_nextreg(m: Board, register: int, value: int) -> None:
    registers.write(m, register, value & 0xFF, schedule.synchronise(m))


@bind(z80.read_refresh, Board)
def _read_refresh(m: Board, value: int) -> int:
    return chance.read(m, chance.REFRESH, value, value >> 7)


@bind(z80.signal_reti, Board)
def _signal_reti(m: Board) -> None:
    interrupts.end_service(m)
    note_effect(m)


@bind(z80.signal_retn, Board)
def _signal_retn(m: Board) -> None:
    divmmc.end_nmi(m)
    note_effect(m)


@bind(z80.may_go_round, Board)
def _may_go_round(m: Board, address: int) -> bool:
    return not (memory.is_marked(m, address) or m.host.never_hurry)


@bind(z80.hurry_copy, Board)
def _hurry_copy(m: Board, source: int, target: int, step: int, most: int) -> int:
    cpu = m.cpu
    prefix, opcode = cpu.pc - 2 & 0xFFFF, cpu.pc - 1 & 0xFFFF
    ticks = _BLOCK_ROUND_TICKS + memory.wait_states(m, source)
    ticks += memory.wait_states(m, prefix) + memory.wait_states(m, opcode)
    count = min(most, (cpu.limit - cpu.ticks) // ticks, memory.room(source, step), memory.room(target, step))
    # It must not write over itself unseen.
    for address in (prefix, opcode):
        distance = (memory.read_place(m, address) - memory.write_place(m, target)) * step
        count = min(count, distance - 1) if distance >= 0 else count
    if count <= 0 or m.host.marks[prefix] & memory.EXECUTE or not memory.may_hurry(m):
        return 0
    if m.host.marks[prefix] & memory.OBSERVED:
        count = probe.hurry(m.probe, count)
    if count:
        memory.copy(m, source, step, target, step, count)
    cpu.ticks += count * ticks
    return count
