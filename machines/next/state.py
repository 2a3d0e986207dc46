"""Everything that a Next holds. Times are in 28 MHz clocks since the frame began, unless they are called ticks."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from machines.chips.ay import Ay
from machines.chips.z80.registers import Cpu
from machines.common.chance import Tap
from machines.common.dwell import Dwell
from machines.common.edges import Edges
from machines.common.jit import inline
from machines.common.probe.records import ProbeState
from machines.common.record import I16, I32, I64, U8, U16, U32, Record, array, wide

NEVER = 1 << 60
BY_VECTOR, BY_RESET = 1 << 16, 1 << 17

# The 2 MB of SRAM is laid out as on the board: 256K for ROMs, then the 224 pages.
SRAM_SIZE = 2 << 20
PAGE_SIZE = 8192
RAM_START = 32 * PAGE_SIZE
BANK5, BANK7 = RAM_START + 10 * PAGE_SIZE, RAM_START + 14 * PAGE_SIZE

WIDTH, HEIGHT = 320, 256  # the plane that all layers share, in 7 MHz pixels
JOURNAL_LENGTH = 16
MOST_CELLS = 96  # of eight pixels, in a row
MOST_SAMPLES = 1024
MOST_SOUND_WRITES = 8192
MOST_TAPE_EDGES = 2048  # in a frame

# An index that is known not to be negative. Without this, each use tests for wrapping round and no loop vectorises.
at = cast(Callable[[Any], int], np.uint64)


class Paging(Record):
    """The eight MMU slots are Next registers."""

    port_7ffd: int
    port_1ffd: int
    port_dffd: int
    port_eff7: int
    port_123b: int  # Layer 2: shown (bit 1), and mapped for the CPU
    layer2_offset: int
    missing_pages: int  # of the 224
    has_system: int  # NextZXOS's ROMs are there. Without them, one ROM stands for all four
    port_e3: int
    automapped: int  # the DivMMC has paged itself in
    multiface: int  # is paged in


class Nmi(Record):
    pending: int  # its cause
    stackless: int  # RETN takes its address from registers C2 and C3
    divmmc_called: int
    multiface_called: int
    multiface_visible: int


class SdCard(Record):
    selected: int
    waiting: int  # for Python
    idle: int  # not yet initialised
    reading: int  # block after block
    writing: int
    sector: int  # the next
    received: int
    request: U8 = array(1024)
    sent: int
    answer_length: int
    answer: U8 = array(1024)


class Tape(Record):
    block: int
    played: int  # T-states of that block, at the end of this frame
    reader: int  # the address after the last instruction in this frame that read port FE
    level: int
    passed: int
    edge_count: int
    edges: I32 = array(MOST_TAPE_EDGES)  # this frame's


class Beam(Record):
    sixty_hertz: int
    timing: int  # as register 03 had it when the frame began
    line: int  # the first that is not finished
    drawn: int  # pixels of that line
    frames: int  # for FLASH


class Video(Record):
    port_fe: int
    port_ff: int
    ula_plus_select: int
    ula_plus_index: int
    clips: U8 = array(4, 4)  # x1, x2, y1, y2 for Layer 2, sprites, ULA and tilemap
    clip_cursors: int  # two bits for each
    palettes: U16 = array(8, 256)  # numbered as in register 43; nine bits of colour, and the priority in bits 15:14
    second_colour_byte_next: int


class Sprites(Record):
    attributes: U8 = array(128, 8)  # five are used
    patterns: U8 = array(16384)
    port_sprite: int
    port_attribute: int
    pattern_address: int
    register_sprite: int  # bit 7 is the half pattern, for when the cursors are tied
    status: int
    prepared_line: int  # the line for which a buffer was last filled
    # Two line buffers, by the line's parity: 0, or 256 + a palette index. `cells` has a bit for each 16 pixels in use.
    buffers: U16 = array(2, 512)
    cells: I64 = array(2)


class Copper(Record):
    program: U8 = array(2048)
    pc: int
    first_byte: int  # of a word written through register 63
    ready: int  # when it can next start an instruction
    due: int  # when it next does anything
    restart_due: int


class DmaPort(Record):
    start: int
    config: int  # bit 3: I/O; bits 5:4: decrement, increment, fixed
    timing: int


class Dma(Record):
    ports: list[DmaPort] = array(2)  # A and B
    a_to_b: int
    length: int
    prescaler: int
    mode: int
    auto_restart: int
    zilog: int  # last reached through port 0B
    awaited: int  # a bit for each parameter byte still to come
    read_mask: int
    read_cursor: int
    source: int
    target: int
    counter: int
    running: int
    finishing: int  # the last byte has moved, but its time is not up
    moved: int
    ended: int
    due: int


class CtcChannel(Record):
    control: int
    constant: int
    phase: int
    count: int  # of a counter, or of a timer that is not running
    due: int  # a running timer's next zero count


class Interrupts(Record):
    """Each mask has a bit for each source, in order of priority."""

    frame_due: int
    line_due: int
    pulse_end: int
    status: int
    requested: int  # in hardware IM2 mode, until RETI
    in_service: int
    left_rom_at: int  # where the last interrupt below $4000 came


class PannedAy(Ay):
    muted_sides: int  # bit 1 left, bit 0 right
    left: int  # what it now adds to the mix
    right: int


class Sound(Record):
    ays: list[PannedAy] = array(3)
    selected_ay: int
    ay_due: int  # of the chips' next step
    dacs: I64 = array(4)  # signed
    direct_levels: I64 = array(2)  # what the beeper and DACs now add to each side
    phase: int  # into the first sample, in thirds of a clock
    steps: I32 = array(2 * MOST_SAMPLES, 2)  # changes of level, sample by sample
    levels: I64 = array(2)
    averages: I64 = array(2)
    sample_count: int
    samples: I16 = array(MOST_SAMPLES, 2)


class Inputs(Record):
    matrix: int  # a byte for each row; a set bit is a key that is down
    extended_keys: int
    pad: int  # as port 1F gives a Mega Drive pad
    second_pad: int
    nmi_button: int
    mouse_x: int
    mouse_y: int
    mouse_buttons: int


class PlacedSprite(Record):
    """A visible sprite, with whatever it takes from its anchor worked in."""

    number: int
    x: int
    y: int
    x_scale: int  # as shifts
    y_scale: int
    pattern: int  # in 128-byte halves
    four_bit: int
    palette_offset: int
    transform: int  # bits 3:1 of attribute 2


class Idle(Record):
    """The CPU as it was when it last passed an address, to tell whether it is going round a loop that does nothing."""

    address: int
    passed_line: int  # the line on which it last did
    misses: int
    valid_until: int  # when something that it read will change; -1 once it has had an effect
    time: int
    refresh: int
    registers: I64 = array(5)
    rest: int  # lines to let pass before the next try


class Journal(Record):
    """The last few writes to memory, for whoever set `count` to 0. It is kept only while someone needs it."""

    is_kept: int
    count: int
    places: I64 = array(JOURNAL_LENGTH)  # in SRAM
    bytes: I64 = array(JOURNAL_LENGTH)  # those that were there before


class Host(Record):
    """Derived, scratch or the debugger's: no part of a saved state."""

    read_offsets: I64 = array(8)  # for each slot, from the CPU's address to SRAM's
    write_offsets: I64 = array(8)
    waits: I64 = array(8)
    shows_basic: I64 = array(2)  # whether each of the first two slots has 48K BASIC, but for the DivMMC
    speed_shift: int  # from ticks to clocks
    line_clocks: int
    lines: int
    paper_line: int
    frame_clocks: int
    frame_interrupt_time: int
    bus_row: int  # for contention: the instruction's row of the opcode table, and the addresses that it may use
    bus_addresses: I64 = array(16)
    due: int  # no device does anything before this; 0 when it has to be worked out again
    deadline: int  # the same, leaving out the copper, which may lag the CPU
    idle: Idle
    journal: Journal
    heeded_marks: int  # which kinds of `marks` can matter with the present paging
    never_hurry: int  # tests compare the short cuts with the long way round
    data_watches: int
    hit_access: int
    hit_address: int
    hit_pc: int
    watch_passed: int  # 1 + the address at which the CPU has already stopped
    trap_passed: int
    reset_wanted: int
    hidden_layers: int
    is_unseen: int
    is_unheard: int
    sprites_placed: int  # whether `placed` is up to date
    placed_count: int
    placed: list[PlacedSprite] = array(128)
    # For each band of 16 rows, which of `placed` reach into it.
    band_counts: U8 = array(32)
    bands: U8 = array(32, 128)
    rows: U16 = array(4096)  # what each layer has drawn: see video/rows.py
    cells: U16 = array(4 * MOST_CELLS)  # lists of what the ULA or the tilemap has read for a row
    pattern_row: U16 = array(32)
    written: U8 = array(128)  # for each 16K of SRAM: whether it may have changed since `columns` was filled
    columns_key: int
    columns: U8 = array(8 * WIDTH)  # of eight rows of a Layer 2 that is stored by columns
    readback: U8 = array(256)
    frame_ended: int
    edges: Edges
    sound_write_count: int
    sound_writes: U32 = array(MOST_SOUND_WRITES)
    sound_moments: U16 = array(MOST_SOUND_WRITES)
    touched_at: int  # the time at which the CPU last touched a device in this slice, or 0
    chance: Tap
    dwell: Dwell
    set_aside: U32 = array(2, WIDTH)  # a sprite buffer and a row of the picture, while `dwell` borrows them
    rom_traps: U8 = array(16 * PAGE_SIZE)  # for each place in the ROMs
    marks: U8 = array(0x10000)  # for each address, what stops the CPU there


class Board(Record):
    cpu: Cpu
    clock: int  # when the CPU's slice began
    came_from: int  # the last instruction's address; BY_VECTOR plus that of an IM 2 vector; or BY_RESET
    frame_start: int  # in clocks since power-on
    timeless_count: int  # of recent instructions
    nextregs: U8 = array(256)
    selected_nextreg: int
    paging: Paging
    beam: Beam
    interrupts: Interrupts
    nmi: Nmi
    sd: SdCard
    tape: Tape
    ctc: list[CtcChannel] = array(4)
    dma: Dma
    inputs: Inputs
    copper: Copper
    video: Video
    sprites: Sprites
    sound: Sound
    probe: ProbeState
    host: Host
    sram: U8 = array(SRAM_SIZE)  # not last, because a vector may be read from its very end
    pixels: U32 = array(HEIGHT, WIDTH)  # each is two 9-bit colours, the left one in the low half


@inline
def nextreg(m: Board, register: int) -> int:
    """What a register has stored."""
    return wide(m.nextregs[register & 0xFF])


@inline
def sram(m: Board, offset: int) -> int:
    return wide(m.sram[offset & SRAM_SIZE - 1])


@inline
def now(m: Board) -> int:
    return m.clock + (m.cpu.ticks << m.host.speed_shift)


@inline
def note_effect(m: Board) -> None:
    """Something has happened that a loop which only waits would not repeat."""
    m.host.idle.valid_until = -1


@inline
def reschedule(m: Board) -> None:
    """Ends the CPU's slice after this instruction, because what bounded it has changed."""
    m.cpu.limit = 0
    m.host.due = 0
