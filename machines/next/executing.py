"""The innermost loop: one instruction after another, until the CPU's limit or a marked address."""

from machines.chips.z80 import core
from machines.chips.z80.cycles import peek
from machines.chips.z80.opcodes import CASES
from machines.common.chain import assume, chain, rarely
from machines.common.jit import inline
from machines.common.probe import points as probe
from machines.common.probe import quick, steering
from machines.common.probe.records import Counters
from machines.common.record import wide
from machines.next import bus as bus  # it binds the CPU's hooks
from machines.next import memory
from machines.next.state import Board

_TRAPS = memory.ROM_TRAP | memory.DIVMMC_TRAP
_STOPS = memory.EXECUTE | memory.LOOP | memory.DIVMMC_ENTRY
# The cases after the CPU's own. The first two come between instructions, when there is something to look at.
_OBSERVE, _PAUSE, _END = range(len(CASES), len(CASES) + 3)
# What passes from case to case in the host's registers: the address of the instruction, and the CPU's PC, ticks and R.
_Kept = tuple[int, int, int, int]


@inline
def observe(m: Board, counters: Counters) -> None:
    """Before each instruction, while the probe is on."""
    if probe.instruction_quickly(m, counters):
        m.cpu.limit = 0


@inline
def _pause(m: Board, counters: Counters, began: int) -> tuple[int, int]:
    cpu, pc = m.cpu, m.cpu.pc
    if rarely(cpu.ticks >= cpu.limit):
        return _end(m, began)
    marks = wide(m.host.marks[pc & 0xFFFF]) & m.host.heeded_marks
    if rarely(marks != memory.OBSERVED):
        if marks & _STOPS or (marks & _TRAPS and memory.trap_from(m, began, pc)):
            return _end(m, began)
        if not marks & memory.OBSERVED:
            return peek(m, 0), pc
    if rarely(not quick.is_open(counters)) or rarely(m.probe.flow != 0):
        return _OBSERVE, began
    case = peek(m, 0)
    return (case, pc) if quick.passes(m, counters) else _end(m, began)


@inline
def _observe_fully(m: Board, counters: Counters, began: int) -> tuple[int, int]:
    if not steering.keeps_step(m, counters.helm):
        return _end(m, began)
    observe(m, counters)
    return peek(m, 0), m.cpu.pc


@inline
def _end(m: Board, began: int) -> tuple[int, int]:
    m.host.hit_pc = m.came_from = began
    return _END, began


@inline
def _perform(m: Board, case: int, began: int) -> tuple[int, int]:
    """Returns the next case, and the address of the instruction that it belongs to."""
    cpu, following = m.cpu, core.perform(m, case)
    if following != core.DONE:
        return following, began
    if rarely(cpu.ticks >= cpu.limit) or rarely(memory.is_marked(m, cpu.pc)):
        return _PAUSE, began
    return peek(m, 0), cpu.pc


@inline
def _do_case(given: tuple[Board, Counters], case: int, kept: _Kept) -> tuple[int, _Kept]:
    m, counters = given
    cpu = m.cpu
    assume(kept[1] >> 16 == 0)
    began, cpu.pc, cpu.ticks, cpu.refresh = kept  # as they were, but now the compiler need not load them
    if case == _PAUSE:
        case, began = _pause(m, counters, began)
        return case, (began, kept[1], kept[2], kept[3])
    case, began = _observe_fully(m, counters, began) if case == _OBSERVE else _perform(m, case, began)
    return case, (began, cpu.pc & 0xFFFF, cpu.ticks, cpu.refresh)


@inline
def execute(m: Board, counters: Counters) -> None:
    """It runs at least one instruction."""
    cpu = m.cpu
    quick.enter(m, counters)
    chain(_do_case, _END, (m, counters), peek(m, 0), (cpu.pc, cpu.pc & 0xFFFF, cpu.ticks, cpu.refresh))
    quick.leave(m, counters)
