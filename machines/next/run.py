"""The machine's one compiled entry: it shares the time between the CPU and the DMA."""

from typing import Annotated

from machines.chips.z80 import core
from machines.common.jit import entry, inline
from machines.common.probe import points as probe
from machines.common.probe import steering
from machines.common.probe.records import CALLS, Counters
from machines.common.record import State
from machines.next import (
    contention,
    divmmc,
    executing,
    idle,
    interrupts,
    memory,
    paging,
    ports,
    raster,
    registers,
    schedule,
    transfer,
)
from machines.next import nextregs as nr
from machines.next import observing as observing  # it binds the probe's hooks
from machines.next.state import BY_VECTOR, Board, nextreg, note_effect
from machines.next.video import lingering, sprites

# What `command` can be asked to do.
RUN, STEP, READ_PORT, WRITE_PORT, READ_NEXTREGS, WRITE_NEXTREG, BEGIN_FRAME, PRESS_NMI, SETTLE, REBUILD = range(10)
# Why RUN or STEP came back.
FRAME_ENDED, STEPPED, WATCHED, TRAPPED, RESET, CARD_WAITS = range(6)


@inline
def _follow_speed(m: Board) -> None:
    m.host.speed_shift = 3 - (nextreg(m, nr.CPU_SPEED) & 3)


@inline
def _end_slice(m: Board) -> None:
    m.clock += m.cpu.ticks << m.host.speed_shift
    m.cpu.ticks = m.cpu.limit = 0
    m.host.watch_passed = m.host.trap_passed = m.host.touched_at = 0


@inline
def _interrupted(m: Board, counters: Counters) -> None:
    note_effect(m)
    if m.probe.level:
        probe.interrupted(m, counters)
        m.probe.untrailed += 1  # it is a step
    if counters.helm.task:
        steering.interrupted(m, counters.helm)


@inline
def _stop_before_instruction(m: Board) -> int:
    """WATCHED, TRAPPED or -1. Each stops the CPU once."""
    host, pc = m.host, m.cpu.pc & 0xFFFF
    if host.marks[pc] & memory.EXECUTE and host.watch_passed != pc + 1:
        host.watch_passed = pc + 1
        host.hit_access, host.hit_address, host.hit_pc = memory.EXECUTE, pc, pc
        return WATCHED
    if memory.trap_from(m, m.came_from, pc) == memory.IN_PYTHON and host.trap_passed != pc + 1:
        host.trap_passed = pc + 1
        return TRAPPED
    return -1


@inline
def _is_looked_at(m: Board) -> bool:
    """Whether a watch, `lingering` or the probe wants to know of each write."""
    return m.host.data_watches | m.host.dwell.row_count != 0 or m.probe.level >= CALLS


@inline
def _run_slice(m: Board, counters: Counters, deadline: int, stepping: bool) -> None:
    """The CPU runs up to the deadline or, if the next instruction needs care, for that one only."""
    cpu, host = m.cpu, m.host
    lent = divmmc.watch_fetch(m) if host.marks[cpu.pc & 0xFFFF] & memory.DIVMMC_ENTRY else -1
    refresh, is_timeless = cpu.refresh, divmmc.takes_no_time(m)
    is_contended = contention.applies(m) and not is_timeless
    if is_contended:
        contention.note_addresses(m)
    if is_contended or is_timeless or lent >= 0:
        note_effect(m)
    # An interrupt that is kept out by EI alone comes in after one more instruction.
    elif not stepping and not (cpu.uninterruptible and interrupts.pending(m)):
        helm, start = counters.helm, m.frame_start
        if not host.dwell.row_count:
            idle.hurry(m, counters, steering.skip_until(helm, start + m.clock, start + deadline) - start)
        deadline = steering.deadline(helm, start + m.clock, start + deadline) - start
        cpu.limit = (deadline - m.clock - 1 >> host.speed_shift) + 1
    cpu.uninterruptible = 0
    if m.probe.level and not host.trap_passed:
        executing.observe(m, counters)
    elif m.probe.level:  # the trap was counted, and left to the ROM
        cpu.limit = 0
    host.journal.is_kept = _is_looked_at(m) or is_contended or idle.is_trying(m)
    executing.execute(m, counters)
    if lent >= 0:
        memory.put(m, lent >> 8, lent & 0xFF)
    if is_contended:
        contention.add_delays(m)
    if is_timeless:
        cpu.ticks, cpu.refresh = 0, refresh
    if counters.helm.task and steering.steer(m, counters.helm):
        note_effect(m)


@inline
def _run(m: Board, counters: Counters, stepping: bool) -> int:
    cpu, host = m.cpu, m.host
    idle.forget(m)
    host.hit_access, m.probe.never_hurries = 0, steering.is_scored(counters.helm)
    host.journal.is_kept = _is_looked_at(m)
    if host.frame_ended:
        host.frame_ended = host.sound_write_count = 0
    while True:
        _follow_speed(m)
        if host.dwell.row_count:
            lingering.look(m)
        if host.hit_access | host.reset_wanted | m.sd.waiting:
            return WATCHED if host.hit_access else RESET if host.reset_wanted else CARD_WAITS
        if not host.trap_passed and probe.has_arrived(m.probe):
            return STEPPED
        if host.due == 0:
            schedule.plan(m)
        if m.clock >= host.deadline:
            schedule.catch_up(m, m.clock)
            if m.clock >= m.host.frame_clocks:
                schedule.end_frame(m)
                host.frame_ended = 1
                return FRAME_ENDED
            continue

        host.hit_pc = cpu.pc
        deadline = min(host.deadline, transfer.due(m))
        if m.clock >= deadline:
            transfer.run(m)
            if m.probe.level:
                probe.settle(m, counters)
            continue
        if m.nmi.pending:
            divmmc.take_nmi(m)
            _interrupted(m, counters)
        elif cpu.iff1 and not cpu.uninterruptible and interrupts.pending(m):
            vector = interrupts.acknowledge(m)
            m.came_from = BY_VECTOR | cpu.i << 8 | vector if cpu.im == 2 else cpu.pc
            core.take_interrupt(m, vector)
            _interrupted(m, counters)
        elif cpu.halted:
            idle.wait_halted(m, deadline)
            if m.probe.level:
                probe.waited(m, counters)
            continue
        elif steering.is_held(m, counters.helm):
            steering.steer(m, counters.helm)
            note_effect(m)
        else:
            stop = _stop_before_instruction(m)
            if stop == TRAPPED and m.probe.level:
                probe.routine(m, counters)
            if stop >= 0:
                return stop
            _run_slice(m, counters, deadline, stepping)
        _end_slice(m)
        if m.probe.level:
            probe.settle(m, counters)
        if not host.hit_access and (probe.has_arrived(m.probe) or stepping):
            return STEPPED


@entry
def command(
    state: Annotated[State, Board], counted: Annotated[State, Counters], what: int, address: int, value: int
) -> int:
    m: Board = state[0]
    _follow_speed(m)
    m.host.columns_key = -1  # Python may have written to memory
    result = 0
    if what == RUN or what == STEP:
        result = _run(m, counted[0], what == STEP)
    elif what == READ_PORT:
        result = ports.read(m, address, False)
    elif what == WRITE_PORT:
        ports.write(m, address, value, False)
    elif what == READ_NEXTREGS:
        for register in range(address, address + value):
            m.host.readback[register & 0xFF] = registers.read(m, register, m.clock)
    elif what == WRITE_NEXTREG:
        registers.write(m, address, value, schedule.synchronise(m))
    elif what == BEGIN_FRAME:
        schedule.begin_frame(m)
    elif what == PRESS_NMI:
        divmmc.request_nmi(m, divmmc.BUTTON)
    elif what == SETTLE:
        probe.settle(m, counted[0])
    else:
        raster.follow_timing(m)
        paging.map_slots(m)
        sprites.place(m)
        m.host.due = 0
    m.cpu.refresh &= 0x7F
    m.cpu.limit = 0
    return result
