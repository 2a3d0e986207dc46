"""The call stack, and the tree of all the stacks that there have been.

A call is over once the place of its return address has been given up and control moves on. So a routine may drop
that address, change it, push one to jump through, or borrow the stack pointer for a while.
"""

from machines.common.jit import inline, outline
from machines.common.probe import records as r
from machines.common.probe.records import MOST_CALLS, NODES, Counters, ProbeState
from machines.common.record import wide

# A stack pointer further than this above a return address is taken to be in another stack, or in data.
_SAME_STACK = 256
# A routine may return past data that follows its call.
_MOST_INLINE_DATA = 256
_JUMP_LENGTH = 3


@inline
def _call(p: ProbeState, outwards: int, column: int) -> int:
    return wide(p.calls[p.calls_made - 1 - outwards & MOST_CALLS - 1, column])


@inline
def _unwind(p: ProbeState, c: Counters, count: int) -> None:
    if count:
        c.node = _call(p, count - 1, r.CALLER) & NODES - 1
        p.calls_made -= count
        p.calls_known -= count


@inline
def _given_up(p: ProbeState, below: int) -> int:
    """How many of the innermost calls have their return address just below there."""
    count = 0
    while count < min(p.calls_known, MOST_CALLS) and 0 < below - _call(p, count, r.SLOT) <= _SAME_STACK:
        count += 1
    return count


@outline
def _enter(p: ProbeState, c: Counters, parent: int, spot: int, by: int) -> None:
    """Once the tree is full, new code is counted with the node that led to it."""
    if p.level < r.CYCLES:
        return
    index = (spot * 0x9E3779B1 + parent * 0x85EBCA6B + by * 0x10001) >> 13 & 2 * NODES - 1
    while c.node_table[index]:
        node = wide(c.node_table[index]) & NODES - 1
        if c.nodes[node, r.START] == spot and c.nodes[node, r.PARENT] == parent and c.nodes[node, r.ENTERED_BY] == by:
            c.node = node
            return
        index = index + 1 & 2 * NODES - 1
    if c.last_node < NODES - 1:
        node = c.node = c.last_node = c.last_node + 1
        c.node_table[index] = node
        c.nodes[node, r.PARENT], c.nodes[node, r.START], c.nodes[node, r.ENTERED_BY] = parent, spot, by
        c.nodes[node, r.ORIGIN] = p.spot


@outline
def push(p: ProbeState, c: Counters, site: int, entry: int, slot: int, by: int) -> None:
    _unwind(p, c, _given_up(p, slot + 1))
    row = p.calls[p.calls_made & MOST_CALLS - 1]
    row[r.ENTRY], row[r.SITE], row[r.SLOT], row[r.CALLER] = entry, site, slot, c.node
    row[r.IS_INTERRUPT], row[r.MADE_AT] = by == r.INTERRUPT, r.instructions(p)
    p.calls_made += 1
    p.calls_known = min(p.calls_known + 1, MOST_CALLS)
    _enter(p, c, r.INTERRUPTS if by == r.INTERRUPT else c.node, entry, by)
    c.nodes[c.node & NODES - 1, r.ENTRIES] += 1


@outline
def leave(p: ProbeState, c: Counters, spot: int, stack_pointer: int) -> None:
    """After a return or a jump, or one that was not taken."""
    if stack_pointer == p.stack_pointer and (p.flow == r.RETURN or spot - p.spot & 0xFFFF == _JUMP_LENGTH):
        return
    count = 0
    if p.flow == r.RETURN:
        for outwards in range(min(p.calls_known, MOST_CALLS)):
            if _call(p, outwards, r.SLOT) == p.stack_pointer:
                count = outwards + 1
                break
    count = count or _given_up(p, stack_pointer)
    if not count and p.flow != r.JUMP and p.calls_known and 0 < spot - _call(p, 0, r.SITE) & 0xFFFF <= _JUMP_LENGTH:
        count = 1 - _call(p, 0, r.IS_INTERRUPT)  # it returns with results on the stack
    is_back = count > 0 and spot - _call(p, count - 1, r.SITE) & 0xFFFF <= _MOST_INLINE_DATA
    _unwind(p, c, count)
    node = c.node & NODES - 1
    if is_back or c.nodes[node, r.START] == spot:
        return
    if c.nodes[node, r.ENTERED_BY] != r.CALL and c.nodes[node, r.ENTERED_BY] != r.INTERRUPT:
        node = wide(c.nodes[node, r.PARENT]) & NODES - 1
    if node != r.MAIN and c.nodes[node, r.START] == spot:
        c.node = node
    else:
        _enter(p, c, node, spot, p.flow)
