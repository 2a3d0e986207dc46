"""Runs one build on another's clock. Unlike the rest of the probe, this changes what the machine does.

The leader notes in a score when it reaches each instruction. The follower finds its own instructions in that score, and
is held or hurried so that it reaches them at the same times. Instructions that only it has take no time. Each such
correction is a slip, and a list of slips gives the same run again without the leader.

A load that is longer is only more such instructions. If it is shorter, the follower is parked after its last round,
and does nothing but serve interrupts until the leader gets there too.
"""

from machines.common.chain import assume, rarely
from machines.common.jit import inline, outline
from machines.common.probe import records as r
from machines.common.probe.records import MOST_SLIPS, PLACES, SCORE, TRAIL, Helm, Observed
from machines.common.record import wide

_INTERRUPT, _SKIP = 0xFFFF, 0xFFFE  # in place of an opcode
_STACK_POINTER = 0xFFFF << 16  # in an entry
_UNKNOWN, _STRAY = -1, -2  # in place of a counterpart. A stray was once matched wrongly, so it is not guessed at again
_NEAR = 32  # entries that the follower may pass over at once
_LATE_INTERRUPT = 8  # instructions by which the builds may differ on where an interrupt comes
_MOST_SOUGHT = 256  # misses, after which the follower can only come back to where it left off
_PARKS_AFTER = 3  # misses, unless it is plain at the first
_JUMP_BYTES = 3
_SHIFTED = 64  # bytes by which a place may be further on in the leader
_LONGEST_ROUND = 512  # entries
_MOMENT, _INTERRUPT_TAKES = 8, 256  # clocks: no CPU's cycle is longer, nor its answer to an interrupt
_LONGEST_LOOP = 4 * _NEAR  # bytes, of one that fits in those
_SURE = 4  # matches in a row are no accident
_CONTEXT = 6  # opcodes that must be alike, for a place further away
_MOST_UNLIKE = 4  # bytes of the registers there
_FURTHEST = 2048  # searches come after twice as many misses each time, and reach twice as far, up to this many


@inline
def is_scored(h: Helm) -> bool:
    """Then the probe must be on, and each instruction is followed by `steer` unless `keeps_step` has dealt with it."""
    return h.task >= r.LEAD


@inline
def deadline(h: Helm, clock: int, otherwise: int) -> int:
    """By when the CPU must come back to `steer` for its next slip. It always runs one instruction."""
    return min(otherwise, max(h.due, clock + 1)) if h.task & r.SLIP else otherwise


@inline
def is_held(m: Observed, h: Helm) -> bool:
    """Then `steer` must be called in place of the next instruction."""
    return h.is_held != 0 or (h.task & r.SLIP != 0 and 0 < h.due <= r.clock(m))


@inline
def skip_until(h: Helm, clock: int, otherwise: int) -> int:
    """Up to when a loop that does nothing may be skipped. The follower skips no more than the leader did."""
    if h.task != r.FOLLOW:
        return deadline(h, clock, otherwise)
    return min(otherwise, _clock(h, h.at) + 1) if _is_skipping(h, clock) else clock


@inline
def skipped(m: Observed, h: Helm) -> None:
    """After some rounds of such a loop."""
    if h.task & r.LEAD:
        _note(h, r.clock(m), _position(m, _place_here(m)) | _SKIP, 0)


@inline
def _is_skipping(h: Helm, clock: int) -> bool:
    """Whether the leader skipped this moment. The follower then runs on its own clock."""
    return is_at_skip(h) and clock <= _clock(h, h.at)


@inline
def keeps_step(m: Observed, h: Helm) -> bool:
    """It deals with the leader, and with a follower that is just where it should be. It makes no call."""
    if not is_scored(h):
        return True
    if h.task & r.LEAD:
        lead(m, h)
        return True
    place, opcode = _place_here(m), r.opcode_here(m)
    if h.at >= h.sure_until or _opcode(h, h.at) != opcode:
        return _keeps_skipping(m, h, place, opcode)
    if not is_in_step(m, h):
        return False
    _follow(h, place, opcode)
    h.at, h.began = h.at + 1, r.clock(m)
    return True


@inline
def lead(m: Observed, h: Helm) -> None:
    _note(h, r.clock(m), _position(m, _place_here(m)) | r.opcode_here(m), r.main_registers(m))


@inline
def is_in_step(m: Observed, h: Helm) -> bool:
    """Whether the follower is surely at the score's next entry, and on time."""
    if rarely(h.at >= h.sure_until) or rarely(_clock(h, h.at) != r.clock(m)):
        return False
    counterpart = wide(h.counterparts[_place_here(m)]) - 1
    return not rarely(_word(h, h.at, 1) & ~_STACK_POINTER != counterpart << 32 | r.opcode_here(m))


@inline
def catch_up(m: Observed, h: Helm, count: int) -> None:
    """On the last so many instructions of the trail, which were in step, and for which only `at` was moved on."""
    for back in range(min(count, len(h.lately)), 0, -1):
        _follow(h, wide(m.probe.trail[m.probe.trailed - back & TRAIL - 1]) >> 16 & PLACES - 1, _opcode(h, h.at - back))
    if count:
        h.began = _clock(h, h.at - 1)


@inline
def is_at_skip(h: Helm) -> bool:
    return h.at < h.scored and _opcode(h, h.at) == _SKIP


@inline
def _keeps_skipping(m: Observed, h: Helm, place: int, opcode: int) -> bool:
    if not is_at_skip(h) or h.away_until or h.parked_at == _position(m, place):
        return False
    if _is_skipping(h, r.clock(m)):
        _follow(h, place, opcode)
        h.began = r.clock(m)
        return True
    h.at, h.matches = h.at + 1, h.matches if h.matches > _SURE else 0
    return False


@outline
def steer(m: Observed, h: Helm) -> bool:
    """After an instruction, before any interrupt, if there is a `task`. Returns whether it moved the clock."""
    has_slipped = h.task & r.SLIP != 0 and r.clock(m) >= h.due and _slip(m, h)
    if keeps_step(m, h):
        h.position = _position(m, _place_here(m))
        return has_slipped
    has_slipped = _find_step(m, h)
    h.sure_until = h.scored if h.matches > _SURE and not (h.away_until or h.parked_at) else 0
    return has_slipped


@inline
def _find_step(m: Observed, h: Helm) -> bool:
    clock, place = r.clock(m), _place_here(m)
    if h.away_until:
        h.began = clock
        h.away_until = h.away_until if _position(m, place) != h.position and clock < h.away_until else 0
        if h.away_until or not h.parked_at:
            return False
    due = clock
    if h.parked_at != _position(m, place):
        h.position = _position(m, place)
        _follow(h, place, r.opcode_here(m))
        due = _due(h, clock, r.main_registers(m))
        if h.may_park and (_has_left_loop(h) if h.misses == 1 else h.misses == _PARKS_AFTER and _leader_loops(h)):
            _park(h)
    if h.parked_at == _position(m, place):
        h.position, due = h.parked_at, _wait(h, clock, r.opcode_here(m))
    return _move(m, h, clock, due) != 0


@inline
def _move(m: Observed, h: Helm, clock: int, due: int) -> int:
    """When the slips are played again, the chips may have been brought up to the end of the instruction before."""
    h.slips_left -= due != clock
    if h.slip_count >= MOST_SLIPS or h.slips_left < 0:
        h.is_held, h.began = 0, clock
        return 0
    slip = r.shift_clock(m, max(due, h.began) - clock) if due != clock else 0
    may_merge = due <= h.began == h.slipped_to
    if may_merge and h.is_merging:
        h.slips[h.slip_count - 1, 1] += slip
    elif slip:
        h.slips[h.slip_count, 0], h.slips[h.slip_count, 1] = clock, slip
        h.slip_count += 1
    h.is_merging = may_merge and (h.is_merging != 0 or slip != 0)
    h.began = clock + slip
    h.slipped_to = h.began if slip or h.is_merging else -1
    return slip


@outline
def interrupted(m: Observed, h: Helm) -> None:
    """After the CPU has taken one, if there is a `task`. One that the leader did not take here runs on its own time."""
    if h.task & r.LEAD:
        _note(h, r.clock(m), _INTERRUPT, 0)
    elif h.task == r.FOLLOW and not h.away_until:
        h.is_held = 0
        for entry in range(h.at, min(h.at + _LATE_INTERRUPT, h.scored)):
            if _opcode(h, entry) == _INTERRUPT:
                h.at, h.misses = entry + 1, 0
                return
        h.away_until, h.sure_until = r.clock(m) + h.frame_clocks, 0


@inline
def _slip(m: Observed, h: Helm) -> bool:
    """What cannot be done at once is left for the next instruction."""
    slip = h.slips[h.at & MOST_SLIPS - 1]
    clock = r.clock(m)
    done = r.shift_clock(m, max(wide(slip[1]), h.began - clock))
    slip[1] -= done
    h.due, h.began = 0, clock + done
    if not slip[1]:
        h.at += 1
        h.due = wide(h.slips[h.at & MOST_SLIPS - 1, 0])
        h.task ^= r.SLIP * (h.at >= h.slip_count)
    return done != 0


@inline
def _place_here(m: Observed) -> int:
    return r.here(m) >> 16 & PLACES - 1


@inline
def _position(m: Observed, place: int) -> int:
    return place << 32 | (r.stack_pointer(m) & 0xFFFF) << 16


@inline
def _follow(h: Helm, place: int, opcode: int) -> None:
    h.lately[h.followed & 7] = place << 32 | opcode
    h.followed += 1


@inline
def _note(h: Helm, clock: int, instruction: int, registers: int) -> None:
    scored = h.scored
    entry = h.score[scored & SCORE - 1]
    entry[0], entry[1], entry[2], h.scored = clock, instruction, registers, scored + 1


@inline
def _word(h: Helm, entry: int, column: int) -> int:
    row = entry & h.last_entry
    assume(row >= 0)
    return wide(h.score[row, column])


@inline
def _clock(h: Helm, entry: int) -> int:
    return _word(h, entry, 0)


@inline
def _opcode(h: Helm, entry: int) -> int:
    return _word(h, entry, 1) & 0xFFFF


@inline
def _place(h: Helm, entry: int) -> int:
    return _word(h, entry, 1) >> 32


@inline
def _own(h: Helm, back: int) -> int:
    """The place and the opcode of one of the follower's last instructions."""
    return wide(h.lately[h.followed - 1 - back & 7])


@inline
def _counterpart(h: Helm) -> int:
    """The leader's place for the present instruction, or else _UNKNOWN or _STRAY."""
    return wide(h.counterparts[_own(h, 0) >> 32 & PLACES - 1]) - 1


@inline
def _due(h: Helm, clock: int, registers: int) -> int:
    """When the follower should be where it now is."""
    found = _find_near(h, registers)
    if found != h.at and 0 < h.matches < _SURE:
        guess = _own(h, h.matches) >> 32 & PLACES - 1
        h.counterparts[guess] = h.counterparts[guess] or _STRAY + 1
    if found < 0:
        h.misses += 1
        is_turn = h.misses & min(h.misses, _FURTHEST) - 1 == 0
        if is_turn and h.misses >= _LATE_INTERRUPT:
            found = _find_far(h, clock, registers)
    if found < 0:
        h.matches = 0
        is_timeless = h.at < h.scored and h.misses <= h.most_timeless and _opcode(h, h.at) != _INTERRUPT
        return _clock(h, h.at) if is_timeless else clock
    h.matches = 0 if _opcode(h, found) != _own(h, 0) & 0xFFFF else h.matches + 1 if found == h.at else 1
    h.at, h.misses = found + 1, 0
    for back in range(_SURE if h.matches == _SURE else wide(h.matches > _SURE)):
        h.counterparts[_own(h, back) >> 32 & PLACES - 1] = _place(h, found - back) + 1
    return _clock(h, found)


@inline
def _find_near(h: Helm, registers: int) -> int:
    """The entry of the present instruction, if the leader gets there after a few of its own; or else -1.

    If the leader takes an interrupt on the way, it is the entry before that.
    """
    opcode, counterpart = _own(h, 0) & 0xFFFF, _counterpart(h)
    entry, interrupt = h.at, 0
    if entry >= h.scored:
        return -1
    if h.misses > _MOST_SOUGHT:
        return entry + _SURE - 1 if entry + _SURE <= h.scored and _likeness(h, entry + _SURE - 1) >= _SURE else -1
    is_alike = _opcode(h, entry) == opcode
    if is_alike and (counterpart < 0 or counterpart == _place(h, entry)):
        return entry
    for passed in range(_NEAR):
        if entry >= h.scored:
            break
        if _opcode(h, entry) == _INTERRUPT:
            if not passed and h.misses < _LATE_INTERRUPT - 1:  # ours may yet come
                return -1
            interrupt = entry if 0 < passed <= _LATE_INTERRUPT else 0
            entry = _end_of_handler(h, entry) - (interrupt != 0)
        elif _opcode(h, entry) == opcode:
            if counterpart == _place(h, entry) or (counterpart == _UNKNOWN and _may_be(h, entry, registers)):
                return interrupt - 1 if interrupt else entry  # ours is then to come now
        entry += 1
    return h.at if is_alike else -1


@inline
def _may_be(h: Helm, entry: int, registers: int) -> bool:
    """It is about as far from the last match in both builds, or the registers are alike but for the flags."""
    theirs, ours = _place(h, entry) - _place(h, h.at - 1), (_own(h, 0) >> 32) - (_own(h, h.misses + 1) >> 32)
    if -_LONGEST_LOOP < theirs <= 0 < ours:  # the leader has gone round a loop, and we have not
        return False
    return abs(theirs - ours) <= _NEAR // 2 or _unlike(h, entry, registers) <= 1


@inline
def _likeness(h: Helm, entry: int) -> int:
    """How many opcodes up to there are the follower's last ones."""
    back = 0
    while back < _CONTEXT and _opcode(h, entry - back) == _own(h, back) & 0xFFFF:
        back += 1
    return back


@inline
def _unlike(h: Helm, entry: int, registers: int) -> int:
    """How many of the registers differ."""
    bits, count = _word(h, entry, 2) ^ registers, 0
    for byte in range(8):
        count += bits >> 8 * byte & 0xFF != 0
    return count


@inline
def _end_of_handler(h: Helm, interrupt: int) -> int:
    """The entry at which the leader is back where it was."""
    entry, position = interrupt + 1, _word(h, interrupt - 1, 1) >> 16
    while entry < h.scored and _word(h, entry, 1) >> 16 != position:
        entry += 1
    return entry


@outline
def _find_far(h: Helm, clock: int, registers: int) -> int:
    """Registers that hold addresses differ if those have moved, so the likest will do, and then the nearest in time."""
    first, end = max(h.scored - 1 - h.last_entry, 0) + _CONTEXT, h.scored
    low, high = first, end
    while low < high:
        middle = low + high >> 1
        low, high = (middle + 1, high) if _clock(h, middle) < clock else (low, middle)
    reach, counterpart = _NEAR * min(h.misses, _FURTHEST), _counterpart(h)
    best, least = -1, (_MOST_UNLIKE + 1) * h.frame_clocks
    for entry in range(max(low - reach, first), min(low + reach, end)):
        distance, may_be = abs(_clock(h, entry) - clock), counterpart < 0 or counterpart == _place(h, entry)
        if _likeness(h, entry) == _CONTEXT and distance < h.frame_clocks and may_be:
            distance += h.frame_clocks * _unlike(h, entry, registers)
            if distance < least:
                best, least = entry, distance
    return best


# Parking


@inline
def _has_left_loop(h: Helm) -> bool:
    """Whether it has just gone on past a jump that took the leader back."""
    theirs, ours = _place(h, h.at) - _place(h, h.at - 1), (_own(h, 0) >> 32) - (_own(h, 1) >> 32)
    return h.at < h.scored and _opcode(h, h.at) != _INTERRUPT and -_LONGEST_LOOP < theirs <= 0 < ours <= _JUMP_BYTES


@inline
def _leader_loops(h: Helm) -> bool:
    """It is asked at two places, since an interrupt may be at one."""
    for entry in (h.at + 2 * _NEAR, h.at + _LONGEST_ROUND):
        for later in range(entry + 1, min(entry + _LONGEST_ROUND, h.scored)):
            if _word(h, later, 1) == _word(h, entry, 1):
                return True
    return False


@inline
def _park(h: Helm) -> None:
    onward = (_own(h, 0) >> 32) - (_own(h, h.misses) >> 32)
    guess = _place(h, h.at - 1) + onward - (0 if 0 < onward < _SHIFTED else _SHIFTED // 2)
    h.parked_at, h.awaited = h.position, _counterpart(h) if _counterpart(h) >= 0 else guess


@outline
def _wait(h: Helm, clock: int, opcode: int) -> int:
    """Until when the parked follower is held: for the leader's next interrupt, or for it to get here."""
    h.is_held = 1
    while h.at < h.scored:
        due = _clock(h, h.at)
        if _opcode(h, h.at) == _INTERRUPT:
            if clock < due + _INTERRUPT_TAKES:
                return max(_clock(h, h.at - 1), due - _INTERRUPT_TAKES, clock + _MOMENT)
            h.at = _end_of_handler(h, h.at)
            continue
        is_alike = _word(h, h.at, 1) & 0xFFFFFFFF == h.parked_at & 0xFFFFFFFF | opcode
        if is_alike and 0 <= _place(h, h.at) - h.awaited <= _SHIFTED:
            if due < clock + _MOMENT:
                h.at, h.misses, h.matches, h.parked_at, h.is_held = h.at + 1, 0, 1, 0, 0
            return due
        h.at += 1
    return max(_clock(h, h.scored - 1), clock + _MOMENT)
