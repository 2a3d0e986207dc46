"""Runs the CPU and the VIAs. The VIC follows behind, from a log of what the CPU wrote."""

from typing import Annotated

from machines.chips import m6522
from machines.chips.m6502 import core as m6502
from machines.common.chain import assume, chain, rarely
from machines.common.jit import entry, inline, outline
from machines.common.probe import points as probe
from machines.common.probe import quick, steering
from machines.common.probe.records import Counters, opcode_here
from machines.common.record import State, wide
from machines.vic20 import bus, log, observing  # noqa: F401 (it binds the probe's hooks)
from machines.vic20.state import CAREFUL, OBSERVED, SERIAL_BUFFER, TRAP, UNCONNECTED, WATCH_EXECUTE, Vic20

# Why `run_cpu` returned.
RUNNING, FRAME_OVER, STEPPED, AT_WATCH, ACCESSED_WATCH, AT_TRAP, CRASHED, AT_UNKNOWN_ENTRY, WROTE_CARTRIDGE = range(9)
LOG_FILLING = 9
_EXECUTED = -1  # like RUNNING, but the deadline still says when to look at interrupts

# The KERNAL's lowest serial routines, which the drive stands in for, and the RTS that they end in.
SEND_COMMAND, SEND_SECONDARY, SEND_BYTE, RECEIVE_BYTE, SAMPLE_LINES = 0xEE2E, 0xEE40, 0xEE49, 0xEF19, 0xE4B2
SERIAL_RETURN = 0xEEB2
SERIAL_TRAPS = (SEND_COMMAND, SEND_SECONDARY, SEND_BYTE, RECEIVE_BYTE, SAMPLE_LINES, SERIAL_RETURN)
BYTE_OUT, BYTE_IN = 0x95, 0xA4
# Those that the Datasette stands in for.
WAIT_FOR_PLAY, READ_TAPE_BLOCK = TAPE_TRAPS = 0xF894, 0xF8C9

_FIRST, _OBSERVE, _MARKED, _LEAVE = range(256, 260)  # the cases of the quick loop that follow the opcodes
_LAST_WHOLE = 0xFFFC  # the program counter may wrap within an instruction that begins later
_BRK_VECTOR, _WARM_START, _ERROR_VECTOR, _PROMPT_VECTOR = 0x316, 0xFED2, 0x300, 0x302


@inline
def _advance_vias(m: Vic20) -> None:
    m6522.advance(m.via1, m.cpu.clock)
    m6522.advance(m.via2, m.cpu.clock)


@outline
def _turn_tape(m: Vic20) -> None:
    """Each pulse begins with an edge on VIA 2's CA1. The motor runs while VIA 1 holds its CA2 low."""
    deck, host, via = m.deck, m.host, m.via2
    end = host.pulses_from + host.pulse_count
    if deck.turning:
        deck.wait -= m.cpu.clock - deck.clock
        while deck.wait <= 0 and host.pulses_from <= deck.position < end:
            host.edges_taken += via.ifr & m6522.CA1_FLAG == 0
            m6522.set_ca1(via, 1)
            m6522.set_ca1(via, 0)
            deck.wait += wide(host.pulses[deck.position - host.pulses_from])
            deck.position += 1
    deck.turning = m.via1.pcr & 0x0E == 0x0C and deck.position < end
    deck.clock = m.cpu.clock if deck.turning else 0


@outline
def _poll(m: Vic20, counters: Counters) -> None:
    """Between instructions: takes an interrupt that is due, and works out when to look again."""
    cpu, nmi, irq = m.cpu, m.via1, m.via2
    _advance_vias(m)
    if m.host.pulse_count:
        _turn_tape(m)
    if m.probe.level:
        probe.settle(m, counters)
    if m6502.poll(m):
        if m.probe.level:
            probe.interrupted(m, counters)
        if counters.helm.task:
            steering.interrupted(m, counters.helm)
        _advance_vias(m)

    cpu.deadline = steering.deadline(counters.helm, cpu.clock, m.frame_end)
    if nmi.unserved_edge or (irq.interrupting and not cpu.interrupt_disable):
        cpu.deadline = cpu.clock + 1
    for chip in (nmi, irq):
        if m6522.may_interrupt_unprompted(chip):
            cpu.deadline = min(cpu.deadline, cpu.clock + m6522.quiet_cycles(chip) + 1)
    if m.deck.turning and m.host.pulse_count:
        cpu.deadline = min(cpu.deadline, max(cpu.clock + 1, m.deck.clock + m.deck.wait))


@inline
def _move_buffered_byte(m: Vic20) -> bool:
    cpu, serial = m.cpu, m.serial
    if cpu.pc == RECEIVE_BYTE and serial.count < serial.readable:
        cpu.a = m6502.result(cpu, wide(serial.buffer[serial.count & SERIAL_BUFFER - 1]))
        m6502.write(m, BYTE_IN, cpu.a, m6502.WATCH_WRITE)
    elif cpu.pc == SEND_BYTE and serial.count < serial.writable:
        serial.buffer[serial.count & SERIAL_BUFFER - 1] = m6502.read(m, BYTE_OUT, m6502.NO_CARE)
    else:
        return False
    serial.count += 1
    cpu.carry = cpu.interrupt_disable = 0
    cpu.pc = SERIAL_RETURN
    return True


@inline
def _check_marks(m: Vic20, counters: Counters, case: int) -> int:
    """Before the first instruction of the quick loop, and each that is marked. Returns the case to go on with."""
    opcode, marks = opcode_here(m), wide(m.host.marks[m.cpu.pc])
    if rarely(marks & CAREFUL != 0) or rarely(not m6502.is_common(opcode)):
        return _LEAVE
    if case == _MARKED:
        if rarely(not quick.is_open(counters)):
            return _OBSERVE
        return opcode if quick.passes(m, counters) else _LEAVE
    if marks & OBSERVED:
        if case != _FIRST and not steering.keeps_step(m, counters.helm):
            return _LEAVE
        if probe.instruction_quickly(m, counters):
            m.cpu.deadline = 0
    return opcode


@inline
def _do_case(given: tuple[Vic20, Counters], case: int, kept: tuple[int, int]) -> tuple[int, tuple[int, int]]:
    """The body of the quick loop. `kept` is the PC and the clock."""
    m, counters = given
    cpu = m.cpu
    assume(kept[0] >= 0)
    assume(kept[0] <= _LAST_WHOLE)
    cpu.pc, cpu.clock = kept  # as they were, but now the compiler need not load them
    if case >= _FIRST:
        return _check_marks(m, counters, case), kept
    if not m6502.is_common(case):
        return _LEAVE, kept
    m6502.step_quickly(m, case)
    pc, clock = cpu.pc & 0xFFFF, cpu.clock
    if rarely(clock >= cpu.deadline) or rarely(pc > _LAST_WHOLE):
        return _LEAVE, kept
    return _MARKED if m.host.marks[pc] & (CAREFUL | OBSERVED) else opcode_here(m), (pc, clock)


@inline
def _run_quickly(m: Vic20, counters: Counters) -> None:
    """Up to the deadline, or to an instruction that needs care."""
    cpu = m.cpu
    began = cpu.clock
    if began < cpu.deadline and 0 <= cpu.pc <= _LAST_WHOLE:
        quick.enter(m, counters)
        chain(_do_case, _LEAVE, (m, counters), _FIRST, (cpu.pc, began))
        quick.leave(m, counters)
    if steering.is_scored(counters.helm) and cpu.clock != began:
        steering.steer(m, counters.helm)


@inline
def _has_brk_handler(m: Vic20) -> bool:
    """The system's own goes to BASIC's prompt, which a program can also take over."""
    vector = wide(m.memory[_BRK_VECTOR]) | wide(m.memory[_BRK_VECTOR + 1]) << 8
    if vector == _WARM_START:
        return min(wide(m.memory[_ERROR_VECTOR + 1]), wide(m.memory[_PROMPT_VECTOR + 1])) < bus.BASIC >> 8
    return vector >= 0x100


@inline
def _step_with_care(m: Vic20, counters: Counters) -> int:
    """Any one instruction, with watches and traps."""
    cpu, host = m.cpu, m.host
    marks = wide(host.marks[cpu.pc & 0xFFFF])
    host.instruction_at = cpu.pc
    if cpu.pc == SERIAL_RETURN and cpu.clock < m.serial.busy_until:
        cpu.clock = min(m.serial.busy_until, cpu.deadline)
        return RUNNING
    if marks & WATCH_EXECUTE and host.passed_watch_at != cpu.clock + 1:
        host.passed_watch_at = cpu.clock + 1
        return AT_WATCH
    if marks & TRAP and cpu.pc != SERIAL_RETURN:
        if marks & OBSERVED:
            probe.routine(m, counters)
        return RUNNING if _move_buffered_byte(m) else AT_TRAP
    opcode = opcode_here(m)
    if marks & UNCONNECTED or (opcode == 0 and host.has_system and not _has_brk_handler(m)):
        return CRASHED
    if opcode and not m6502.is_common(opcode):
        host.odd_instruction, host.odd_clock = cpu.pc, cpu.clock
    if marks & OBSERVED and not m6502.jams(opcode) and probe.instruction(m, counters):
        cpu.deadline = 0
    return _EXECUTED if m6502.step(m) else CRASHED


@inline
def _may_go_on(m: Vic20, counters: Counters) -> bool:
    return m.cpu.clock < m.cpu.deadline and not (counters.helm.is_held or log.is_filling(m))


@entry
def run_cpu(state: Annotated[State, Vic20], counted: Annotated[State, Counters], stepping: bool) -> int:
    m: Vic20 = state[0]
    counters: Counters = counted[0]
    cpu, host = m.cpu, m.host
    if m.inputs.restore != m.via1.ca1_low:
        m6522.set_ca1(m.via1, m.inputs.restore)
    stepped, is_scored = False, steering.is_scored(counters.helm)
    while True:
        if host.unknown_entry | host.cartridge_write:
            _advance_vias(m)
            if host.cartridge_write:
                return WROTE_CARTRIDGE
            if not host.diversions[host.unknown_entry & 0x3FFF]:
                return AT_UNKNOWN_ENTRY
            cpu.pc, host.unknown_entry = wide(host.diversions[host.unknown_entry & 0x3FFF]), 0
        _poll(m, counters)
        if host.hit_count:
            return ACCESSED_WATCH
        if probe.has_arrived(m.probe) or stepped:
            return STEPPED
        if cpu.clock >= m.frame_end:
            return FRAME_OVER
        if log.is_filling(m):
            return LOG_FILLING
        if steering.is_held(m, counters.helm):
            steering.steer(m, counters.helm)
            continue
        reason = _EXECUTED
        while reason == _EXECUTED and _may_go_on(m, counters) and not (stepped or host.hit_count):
            if not stepping:
                _run_quickly(m, counters)
            if _may_go_on(m, counters):
                reason, stepped = _step_with_care(m, counters), stepping
                if is_scored and reason <= RUNNING:
                    steering.steer(m, counters.helm)
        if reason > RUNNING:
            if m.probe.level and reason != AT_TRAP:
                probe.settle(m, counters)
            _advance_vias(m)
            return reason
        if counters.helm.task and not is_scored:
            steering.steer(m, counters.helm)


@entry
def access_chip(state: Annotated[State, Vic20], address: int, value: int) -> int:
    """Writes to a chip's register or, given no value (-1), reads it. It takes no time."""
    if value < 0:
        return bus.read_chip(state[0], address, False)
    bus.write_chip(state[0], address, value)
    return value
