"""What the probe keeps, and what it asks of a machine.

A place is a byte of the machine's memory, whatever is paged in. A spot is `place << 16 | address`, with the address
at which the CPU sees that place.
"""

from typing import Protocol

from machines.common.jit import hook, inline
from machines.common.record import I32, I64, U8, U16, Record, array

# How much is observed. Each level includes those before it.
OFF, INSTRUCTIONS, CALLS, CYCLES = range(4)

# What an instruction may do to the flow of control. A relative branch is PLAIN.
SETTLED, PLAIN, CALL, RETURN, JUMP, INDIRECT_JUMP = range(6)
INTERRUPT = 6

# What a debugger may wait for, beyond addresses.
PORT_IN, PORT_OUT, BREAK = 1, 2, 4

PLACES = 1 << 21
TRAIL = 1 << 10  # longer than any loop that a machine skips
MOST_CALLS = 1 << 8
NODES = 1 << 17
SAMPLES = 1 << 13  # more than a frame has
SCORE = 1 << 19  # more instructions than three frames have
MOST_SLIPS = 1 << 16  # in a frame

# What the helm does. A leader may have slips of its own.
SLIP, LEAD, FOLLOW = 1, 2, 4

# The columns of `ProbeState.calls`: spots, where on the stack the return address is, the caller's node, and the
# count of instructions when the call was made.
ENTRY, SITE, SLOT, IS_INTERRUPT, CALLER, MADE_AT = range(6)
# The two roots of the tree. An interrupt's time is not that of the code that it happened to stop.
MAIN, INTERRUPTS = 0, 1


class ProbeState(Record):
    """The machine's top-level field `probe`. It is rewound with the machine, but not saved or compared."""

    level: int
    stop_at: int
    leaving: int  # the SLOT of a call whose end is waited for, plus one
    heeds_deeds: int
    heeded: U8 = array(256)  # the deeds to stop after, by the low byte of their port
    deed: int  # the last such, as `deed_here` gave it, with its spot and the count after it
    deed_spot: int
    deed_count: int
    untrailed: int  # instructions, beyond the count of entries in the trail
    # The last instruction that began:
    spot: int
    flow: int
    stack_pointer: int
    stores: int
    hurried: int  # rounds of it that were done in one go
    never_hurries: int
    resume: int  # the spot after it
    calls_made: int  # less those that returned
    calls_known: int  # the innermost so many are in `calls`
    trailed: int
    calls: I64 = array(MOST_CALLS, 6)
    # Spots; or -(times << 16 | length), where the entries before it were repeated.
    trail: I64 = array(TRAIL)


class Loop(Record):
    """A loop that changes no memory, and so may be a wait."""

    head: int  # the spot that it jumps back to, or -1
    registers: int
    passed: int  # `trailed` when it was last there
    passed_clock: int
    passed_cycles: int
    skipped: int  # repeats in the trail since then
    length: int
    since: int  # `trailed` at the start of the rounds that are not yet counted as waiting
    since_clock: int
    since_cycles: int
    uneven_at: int  # `trailed` when cycles last went anywhere but to the present node's work and the trail
    is_wait: int
    misses: int
    patience: int


class Helm(Record):
    """For `steering`."""

    task: int
    due: int  # the clock of the next slip
    at: int  # the next slip, or the entry of the score that the follower expects
    scored: int
    slip_count: int
    # The follower's:
    frame_clocks: int
    last_entry: int  # of the part of `score` that it uses as a ring. A small one stays in the host's cache
    matches: int  # instructions running that were the expected ones
    misses: int  # or that were not found
    sure_until: int  # up to this entry, an instruction need only be held against the next
    quick_from: int  # `at`, when the CPU's innermost loop began
    position: int  # its place and stack pointer, as in the score
    away_until: int  # the clock at which it gives up coming back there from an interrupt of its own, or 0
    began: int  # the clock at which its last instruction did
    followed: int
    slipped_to: int  # the same, if that instruction had a slip
    is_merging: int  # its slips into the last row, since instruction after instruction takes no time
    most_timeless: int  # instructions running
    most_slips: int  # in a frame, so that a loop which waits for the time cannot stop it for ever
    slips_left: int
    may_park: int
    parked_at: int  # its position, or 0
    awaited: int  # the leader's place at which it is to go on, or a little before that
    is_held: int  # it has more time to lose before its next instruction
    lately: I64 = array(8)
    counterparts: I32 = array(PLACES)  # the leader's place for each of its own, plus one
    slips: I64 = array(MOST_SLIPS, 2)
    # After each instruction: the clock; the next place << 32 | the stack pointer << 16 | its opcode; the registers.
    score: I64 = array(SCORE, 3)


class Counters(Record):
    """Outside the machine's record, being large. Pages that are never touched take no memory."""

    clock: int  # up to which time has been counted
    cycles: int
    waiting: int
    wait_ended: int  # the clock
    unbroken: int  # the most clocks between two waits, since Python last looked
    sample_shift: int
    route: int  # see `quick`
    loop: Loop
    helm: Helm
    # As they were at the last call of `points.repeat`:
    round_trailed: int
    round_instructions: int
    round_node: int
    # For each entry of the trail:
    trail_cycles: I64 = array(TRAIL)
    trail_nodes: I32 = array(TRAIL)
    trail_callees: I32 = array(TRAIL)
    # A node is a stretch of code. It was called from its parent, or jumped to within the call that its parent began.
    node: int
    last_node: int
    # At each multiple of 1 << sample_shift clocks: the node, or its complement if it was waiting.
    samples: I32 = array(SAMPLES)
    nodes: I64 = array(NODES, 8)
    node_table: I32 = array(2 * NODES)
    first_runs: int
    places_run: I32 = array(PLACES)  # in the order in which they first did
    place_addresses: U16 = array(PLACES)
    place_opcodes: U16 = array(PLACES)
    place_waits: U8 = array(PLACES)  # the user says that the code there only waits
    place_runs: I64 = array(PLACES)
    place_cycles: I64 = array(PLACES)


# The columns of `Counters.nodes`. ORIGIN is the spot of the first instruction that led there.
PARENT, START, ENTERED_BY, ORIGIN, ENTRIES, SPENT, WAITED = range(7)


class Observed(Protocol):
    probe: ProbeState


@inline
def instructions(p: ProbeState) -> int:
    return p.trailed + p.untrailed


@hook
def here(m: Observed) -> int:
    """The spot of the next instruction."""
    raise NotImplementedError


@hook
def opcode_here(m: Observed) -> int:
    """With the byte after it in bits 15:8, on a CPU that has prefixes."""
    raise NotImplementedError


@hook
def flow_here(m: Observed) -> int:
    raise NotImplementedError


@hook
def deed_here(m: Observed) -> int:
    """Of the next instruction: PORT_IN, PORT_OUT or BREAK in bits 18:16 and the port below, or else 0."""
    raise NotImplementedError


@hook
def stack_pointer(m: Observed) -> int:
    raise NotImplementedError


@hook
def clock(m: Observed) -> int:
    """Since power-on, at a rate that never changes."""
    raise NotImplementedError


@hook
def shift_clock(m: Observed, clocks: int) -> int:
    """Makes the last instruction longer or shorter, as far as the chips allow. Returns by how many clocks."""
    raise NotImplementedError


@hook
def cycles_in(m: Observed, clocks: int) -> int:
    """The CPU's own cycles, at its present speed."""
    raise NotImplementedError


@hook
def main_registers(m: Observed) -> int:
    """Up to eight, a byte each."""
    raise NotImplementedError


@hook
def registers_hash(m: Observed) -> int:
    raise NotImplementedError


@hook
def stores(m: Observed) -> int:
    """A mark for `changed_memory`."""
    raise NotImplementedError


@hook
def changed_memory(m: Observed, stores_before: int) -> bool:
    """Whether the one instruction since that mark did."""
    raise NotImplementedError
