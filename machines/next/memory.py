"""Memory as the CPU and the DMA reach it, with the debugger's watches."""

from machines.common.chain import rarely
from machines.common.jit import inline, outline
from machines.common.machine import Access
from machines.common.record import wide
from machines.next.state import JOURNAL_LENGTH, PAGE_SIZE, SRAM_SIZE, Board, at, note_effect, sram

# What stops the CPU at an address, in `Host.marks`.
EXECUTE, READ, WRITE = Access.EXECUTE.value, Access.READ.value, Access.WRITE.value
LOOP, DIVMMC_ENTRY = 8, 32
ROM_TRAP, DIVMMC_TRAP = 16, 64  # one of the ROMs has a trap here; or the DivMMC's has, which is full of them
OBSERVED = 128  # by the probe

# In `Host.rom_traps`: Python stands in for the ROM here; the instruction takes no time; or Python is asked if a program
# comes here from RAM.
IN_PYTHON, TIMELESS, PRIVATE = 1, 2, 3


@inline
def read_place(m: Board, address: int) -> int:
    place: int = m.host.read_offsets[address >> 13 & 7] + address & SRAM_SIZE - 1
    return place


@inline
def write_place(m: Board, address: int) -> int:
    place: int = m.host.write_offsets[address >> 13 & 7] + address & SRAM_SIZE - 1
    return place


@inline
def peek(m: Board, address: int) -> int:
    """It takes no time, and no watch sees it."""
    return sram(m, read_place(m, address & 0xFFFF))


@inline
def written_place(m: Board, entry: int) -> int:
    """Of an entry in the journal."""
    return wide(m.host.journal.places[entry & JOURNAL_LENGTH - 1])


@inline
def differs_since(m: Board, entry: int) -> bool:
    """Whether the place of an entry in the journal has another byte than it had before that write."""
    return sram(m, written_place(m, entry)) != wide(m.host.journal.bytes[entry & JOURNAL_LENGTH - 1])


@inline
def is_marked(m: Board, address: int) -> bool:
    return wide(m.host.marks[address & 0xFFFF]) & m.host.heeded_marks != 0


@inline
def trap_at(m: Board, address: int) -> int:
    place = read_place(m, address)  # the ROMs are at the start of SRAM
    return wide(m.host.rom_traps[place]) if place < len(m.host.rom_traps) else 0


@inline
def trap_from(m: Board, origin: int, address: int) -> int:
    trap = trap_at(m, address)
    return trap if trap != PRIVATE else IN_PYTHON if origin >= 0x4000 else 0


@inline
def wait_states(m: Board, address: int) -> int:
    """Of a read. Writes have none."""
    waits: int = m.host.waits[address >> 13 & 7]
    return waits


@inline
def _check_watch(m: Board, address: int, access: int) -> None:
    host = m.host
    if rarely(host.data_watches != 0) and host.marks[address & 0xFFFF] & access and not host.hit_access:
        host.hit_access, host.hit_address = access, address
        m.cpu.limit = 0


@inline
def read(m: Board, address: int) -> int:
    _check_watch(m, address, READ)
    return peek(m, address)


@inline
def write(m: Board, address: int, value: int) -> None:
    place, journal = write_place(m, address), m.host.journal
    if rarely(journal.is_kept != 0):
        _check_watch(m, address, WRITE)
        entry = journal.count & JOURNAL_LENGTH - 1
        journal.places[entry], journal.bytes[entry] = place, sram(m, place)
        journal.count += 1
        end_slice_for_dwell(m)
    put(m, place, value)


@inline
def end_slice_for_dwell(m: Board) -> None:
    """While rows are asked about, each instruction that may have changed them is followed by a look."""
    if rarely(m.host.dwell.row_count != 0):
        m.cpu.limit = 0


@inline
def put(m: Board, place: int, value: int) -> None:
    place &= SRAM_SIZE - 1
    m.sram[place], m.host.written[place >> 14] = value, 1


@inline
def room(address: int, step: int) -> int:
    """How many steps stay within an address's slot."""
    return 0x10000 if step == 0 else address % PAGE_SIZE + 1 if step < 0 else PAGE_SIZE - address % PAGE_SIZE


@inline
def may_hurry(m: Board) -> bool:
    return m.host.data_watches == 0 and m.host.never_hurry == 0


@outline
def copy(m: Board, source: int, source_step: int, target: int, target_step: int, count: int) -> None:
    """As `count` reads and writes would, each within one slot."""
    data, source, target = m.sram, read_place(m, source), write_place(m, target)
    note_effect(m)
    m.host.dwell.fresh, m.host.written[target >> 14] = 0, 1
    end_slice_for_dwell(m)
    # Copying to the very next byte repeats the first, and is how programs fill memory.
    if target_step == 1 and (source_step == 0 or (source_step == 1 and target == source + 1)):
        value = data[source]
        for offset in range(count):
            data[at(target + offset)] = value
    elif source_step == 1 and target_step == 1:
        for offset in range(count):
            data[at(target + offset)] = data[at(source + offset)]
    else:
        for offset in range(count):
            data[at(target + offset * target_step)] = data[at(source + offset * source_step)]
