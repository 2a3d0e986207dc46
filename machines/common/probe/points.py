"""What a machine's run loop calls while the probe is on."""

from machines.common.chain import rarely
from machines.common.jit import inline, outline
from machines.common.probe import records as r
from machines.common.probe import stack, waits
from machines.common.probe.records import NODES, PLACES, SAMPLES, TRAIL, Counters, Observed, ProbeState
from machines.common.record import wide


@inline
def instruction(m: Observed, c: Counters) -> bool:
    """Before each. Returns whether the CPU must stop after it, and then ask `has_arrived`."""
    p, spot = m.probe, r.here(m)
    if p.flow or p.level > r.INSTRUCTIONS:
        _turn(m, c)
    return _begin(m, c, spot)


@inline
def instruction_quickly(m: Observed, c: Counters) -> bool:
    """The same, with the profiler's work inline, for a CPU's innermost loop."""
    p, spot = m.probe, r.here(m)
    if rarely(p.level != r.CYCLES or p.heeds_deeds != 0):
        return instruction(m, c)
    _settle(m, c, r.CYCLES)
    _expect(m)
    return _begin(m, c, spot)


@inline
def _begin(m: Observed, c: Counters, spot: int) -> bool:
    p = m.probe
    p.spot = spot
    count(m, c, spot)
    return r.instructions(p) == p.stop_at


@inline
def count(m: Observed, c: Counters, spot: int) -> None:
    p, place = m.probe, spot >> 16 & PLACES - 1
    trailed, runs = p.trailed, c.place_runs[place]
    p.trail[trailed & TRAIL - 1], p.trailed, c.place_runs[place] = spot, trailed + 1, runs + 1
    if rarely(not runs):
        c.place_addresses[place], c.place_opcodes[place] = spot & 0xFFFF, r.opcode_here(m)
        c.places_run[c.first_runs & PLACES - 1] = place
        c.first_runs += 1


@inline
def _expect(m: Observed) -> None:
    """Notes what `_settle` will need to know of the next instruction."""
    p = m.probe
    p.flow, p.stack_pointer, p.stores = r.flow_here(m), r.stack_pointer(m), r.stores(m)


@inline
def routine(m: Observed, c: Counters) -> None:
    """Before something that the machine does in place of the code here. It counts as one instruction."""
    instruction(m, c)
    m.probe.flow = r.INDIRECT_JUMP if m.probe.flow else r.SETTLED


@inline
def has_arrived(p: ProbeState) -> bool:
    """At the instruction count that was asked for. It says so once."""
    if not 0 < p.stop_at <= r.instructions(p):
        return False
    p.stop_at = 0
    return True


@outline
def settle(m: Observed, c: Counters) -> None:
    """Before an interrupt, a wait or a stop, and after anything else that took time: closes the last instruction."""
    m.probe.resume = r.here(m)
    _settle(m, c, m.probe.level)


@outline
def interrupted(m: Observed, c: Counters) -> None:
    """After the CPU has taken an interrupt. The cycles of that are the handler's."""
    p = m.probe
    if p.level >= r.CALLS:
        p.spot = r.here(m)
        stack.push(p, c, p.resume, p.spot, r.stack_pointer(m), r.INTERRUPT)
        waits.forget(c)
        settle(m, c)


@outline
def waited(m: Observed, c: Counters) -> None:
    """After the CPU has stood still."""
    if m.probe.level >= r.CYCLES:
        since = c.clock
        cycles = _spend(m, c)
        waits.add(c, c.node, 0 if waits.is_declared(c, m.probe.spot) else cycles)
        waits.mark_samples(c, since)
        waits.forget(c)


@inline
def hurry(p: ProbeState, rounds: int) -> int:
    """The present instruction could repeat so many times in one go. Returns how many times it is to."""
    if p.level and rounds > 0:
        rounds = 0 if p.never_hurries else rounds
        rounds = p.hurried = max(0, min(rounds, p.stop_at - r.instructions(p) - 1)) if p.stop_at else rounds
        p.flow = r.PLAIN if rounds else p.flow
    return rounds


@outline
def repeat(m: Observed, c: Counters, rounds: int, period: int) -> int:
    """What ran since the last call, in `period` clocks, could be skipped `rounds` times. Returns how often it is to."""
    p = m.probe
    length = p.trailed - c.round_trailed
    if not 0 < length < TRAIL or length != r.instructions(p) - c.round_instructions or c.node != c.round_node:
        rounds = 0
    elif p.stop_at:
        rounds = min(rounds, (p.stop_at - r.instructions(p) - 1) // length)
    if rounds > 0:
        for index in range(c.round_trailed, p.trailed):
            entry = index & TRAIL - 1
            place = wide(p.trail[entry]) >> 16 & PLACES - 1
            c.place_runs[place] += rounds
            if p.level >= r.CYCLES:
                node, cycles = wide(c.trail_nodes[entry]), rounds * wide(c.trail_cycles[entry])
                _count(c, place, node, cycles)
                waits.add(c, node, cycles)
                c.nodes[wide(c.trail_callees[entry]) & NODES - 1, r.ENTRIES] += rounds  # or else the root's
        if p.level >= r.CYCLES:
            waits.note(c, c.clock, c.clock + rounds * period)
            _sample(c, c.clock + rounds * period, ~c.node)
        _note_repeat(p, c, rounds, length)
    c.round_trailed, c.round_instructions, c.round_node = p.trailed, r.instructions(p), c.node
    return max(rounds, 0)


@inline
def _note_repeat(p: ProbeState, c: Counters, times: int, length: int) -> None:
    p.trail[p.trailed & TRAIL - 1] = -(times << 16 | length)
    c.trail_cycles[p.trailed & TRAIL - 1] = 0
    p.trailed += 1
    p.untrailed += times * length - 1
    c.loop.skipped += 1
    c.loop.uneven_at = p.trailed


@outline
def _turn(m: Observed, c: Counters) -> None:
    p = m.probe
    settle(m, c)
    if p.level >= r.CALLS:
        _expect(m)
    if p.heeds_deeds:
        _heed(m)


@outline
def _heed(m: Observed) -> None:
    """Has the CPU stop after the next instruction, if it is one that a debugger waits for."""
    p, deed = m.probe, r.deed_here(m)
    if p.heeded[deed & 0xFF] & deed >> 16:
        p.deed, p.deed_spot = deed, r.here(m)
        p.stop_at = p.deed_count = r.instructions(p) + 1
    elif p.leaving and p.flow != r.PLAIN and p.stack_pointer + (p.flow == r.RETURN) >= p.leaving:
        p.stop_at = r.instructions(p) + 1


@inline
def _settle(m: Observed, c: Counters, level: int) -> None:
    p = m.probe
    last, spot, flow, node, stack_pointer = p.spot, r.here(m), p.flow, c.node, r.stack_pointer(m)
    cycles = _spend(m, c) if level >= r.CYCLES else 0
    if rarely(flow == r.SETTLED):
        c.loop.uneven_at = p.trailed
        return
    entry = p.trailed - 1 & TRAIL - 1
    c.trail_cycles[entry], c.trail_nodes[entry], c.trail_callees[entry] = cycles, node, 0
    if rarely(p.hurried != 0):
        c.place_runs[p.trail[entry] >> 16 & PLACES - 1] += p.hurried
        _note_repeat(p, c, p.hurried, 1)
        p.hurried = 0
    if rarely(flow != r.PLAIN):
        if flow != r.CALL:
            stack.leave(p, c, spot, stack_pointer)
        elif stack_pointer != p.stack_pointer:
            stack.push(p, c, last, spot, stack_pointer, r.CALL)
            c.trail_callees[entry] = c.node
        if c.node != node:
            c.loop.uneven_at = p.trailed
    if level >= r.CYCLES and stack_pointer == p.stack_pointer:
        if r.changed_memory(m, p.stores):
            waits.forget(c)
        elif spot & 0xFFFF <= last & 0xFFFF:
            waits.jumped_back(m, c, spot)
    p.flow = r.SETTLED


@inline
def _spend(m: Observed, c: Counters) -> int:
    """The time since the last count goes to the last instruction."""
    since, clock, spot, node = c.clock, r.clock(m), m.probe.spot, c.node
    cycles = r.cycles_in(m, clock - since)
    _count(c, spot >> 16 & PLACES - 1, node, cycles)
    _sample(c, clock, node)
    if rarely(waits.is_declared(c, spot)):
        waits.add_declared(m.probe, c, cycles, since)
    return cycles


@inline
def _count(c: Counters, place: int, node: int, cycles: int) -> None:
    c.place_cycles[place] += cycles
    c.nodes[node & NODES - 1, r.SPENT] += cycles
    c.cycles += cycles


@inline
def _sample(c: Counters, clock: int, node: int) -> None:
    since, shift = c.clock, c.sample_shift
    # Whether an instruction reaches the next sample is more than a host can predict. If it does not, a later one will.
    c.samples[waits.first_sample(c, since) & SAMPLES - 1] = node
    if rarely((clock - since) >> shift != 0):
        _sample_the_rest(c, clock, node)
    c.clock = clock


@outline
def _sample_the_rest(c: Counters, clock: int, node: int) -> None:
    end = waits.first_sample(c, clock)
    for later in range(max(waits.first_sample(c, c.clock), end - SAMPLES), end):
        c.samples[later & SAMPLES - 1] = node
