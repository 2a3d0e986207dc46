"""Reads of free-running counters, from which games take their random numbers.

A rebuild moves such a read by a few cycles, and so plays another game. The machine passes each read through `tap`,
which notes it and may put an earlier build's value in its place.
"""

from machines.common.jit import outline
from machines.common.record import I64, U8, U32, U64, Record, array, wide

MOST_SOURCES = 16
MOST_READS = 1 << 15  # in one frame, which a loop at 28 MHz hardly makes. Later ones are neither noted nor replaced
MOST_OFFERED = 2 * MOST_READS

# A noted read, from bit 0: the value given (8 bits), the counter's setting (16), its number (4), whether this read
# showed the place to be a wait (4), the next opcode (8), the address of that (16) and the true value (8).
SOURCE_SHIFT, WAIT_SHIFT, OPCODE_SHIFT, ADDRESS_SHIFT, TRUE_SHIFT = 24, 28, 32, 40, 56

_POLLS = 10  # so many quick reads in a row from one place are a wait


class Tap(Record):
    count: int
    reads: U64 = array(MOST_READS)
    # For each source: what to give next (setting << 8 | value), how many there are, and how many are used.
    values: U32 = array(MOST_SOURCES, MOST_OFFERED)
    offered: I64 = array(MOST_SOURCES)
    used: I64 = array(MOST_SOURCES)
    # A place is known by the opcode after the read, which stays the same when code moves.
    waits: U8 = array(MOST_SOURCES, 256)
    last_address: I64 = array(MOST_SOURCES)
    last_clock: I64 = array(MOST_SOURCES)
    polls: I64 = array(MOST_SOURCES)


@outline
def tap(t: Tap, source: int, value: int, setting: int, address: int, opcode: int, clock: int, poll_clocks: int) -> int:
    """What the CPU gets. A loop that waits for a value must see the true one; it reads within `poll_clocks`.

    A value is replaced only while the counter's `setting` is what it was, since another range is another game.
    """
    source &= MOST_SOURCES - 1
    used = t.used[source]
    if t.waits[source, opcode & 255] or t.count >= MOST_READS:
        return value
    again = address == t.last_address[source] and 0 <= clock - t.last_clock[source] < poll_clocks
    t.polls[source] = t.polls[source] + 1 if again else 0
    t.last_address[source], t.last_clock[source] = address, clock
    waits = wide(t.polls[source] >= _POLLS)
    t.waits[source, opcode & 255] = waits
    offer = wide(t.values[source, used & MOST_OFFERED - 1])
    given = offer & 0xFF if used < t.offered[source] and offer >> 8 == setting else value
    t.used[source] = used + 1
    place = address << ADDRESS_SHIFT | opcode << OPCODE_SHIFT | waits << WAIT_SHIFT | source << SOURCE_SHIFT
    t.reads[t.count & MOST_READS - 1] = value << TRUE_SHIFT | place | setting << 8 | given
    t.count += 1
    return given
