"""The VIC-20's state record."""

from machines.chips.m6502.core import Cpu
from machines.chips.m6522 import Via
from machines.common.chance import Tap
from machines.common.dwell import Dwell
from machines.common.edges import Edges
from machines.common.probe.records import ProbeState
from machines.common.record import I32, I64, U8, U16, U32, U64, Record, array
from machines.vic20.vic_sound import Sound
from machines.vic20.vic_video import MEMORY_SIZE, Shades, Video

# Marks on an address, beyond the CPU's CHIP, WATCH_READ and WATCH_WRITE.
NOT_RAM = 8
WATCH_EXECUTE = 16
TRAP = 32  # a routine of the KERNAL that the drive or the Datasette stands in for
NO_ENTRY = 64  # in the built-in ROM, and not the start of a routine
CAREFUL = 128  # an instruction here needs the CPU's full care
OBSERVED = 256  # by the probe
UNCONNECTED = 512  # nothing there can be run

LOG_SIZE = 1 << 14  # the CPU cannot write this often in a frame
SERIAL_BUFFER = 256


class Inputs(Record):
    keys: U8 = array(8)  # for each line of VIA 2's port B, the lines of port A that a key joins it to
    joystick: int  # up, down, left and fire as on VIA 1's port A, and right as on VIA 2's port B; 1 is pressed
    restore: int


class Serial(Record):
    """The serial bus. Bytes pass through `buffer`, so that most need no call to the drive."""

    buffer: U8 = array(SERIAL_BUFFER)
    count: int  # bytes moved
    readable: int
    writable: int
    busy_until: int
    command: int  # the last LISTEN or TALK, with its device number; 0 when the bus is idle
    secondary: int
    positions: I64 = array(16)  # in each of the drive's channels


class Deck(Record):
    """The Datasette."""

    position: int  # of the next pulse
    wait: int  # cycles from `clock` until it begins
    clock: int
    turning: int
    play: int  # whether the key is down


class Host(Record):
    marks: U16 = array(0x10000)
    log: U64 = array(LOG_SIZE)  # writes that the VIC has yet to see
    logged: int
    vic_memory: U8 = array(MEMORY_SIZE)  # as it was at the VIC's clock
    shades: Shades
    sound_writes: U32 = array(LOG_SIZE // 2)
    sound_moments: U16 = array(LOG_SIZE // 2)
    sound_write_count: int
    edges: Edges
    # Watched accesses of the last instruction, each as its mark << 16 | address.
    hits: U32 = array(8)
    hit_count: int
    instruction_at: int
    passed_watch_at: int  # the clock of the last stop before an instruction, plus one
    unknown_entry: int
    code_read: int  # the first address of the built-in ROM's code that a program read as data
    diversions: U16 = array(0x4000)  # for each entry of the built-in ROM that lies elsewhere, where that is
    # What led to a crash: the last jump to or from the program, as its address << 16 | its target, then one within
    # the ROM; and the last undocumented instruction, with its clock.
    jumps: U32 = array(2)
    odd_instruction: int
    odd_clock: int
    has_system: int  # so that a BRK with no handler is a crash
    lost_by_load: int  # bytes that the KERNAL put where there is no RAM
    paddles_read: int
    # The tape's pulses from a position on, and how many edges a program has acknowledged in this frame.
    pulses: U32 = array(1024)
    pulses_from: int
    pulse_count: int
    edges_taken: int
    is_banked: int
    cartridge_write: int  # that has yet to be served: 1 << 24 | address << 8 | value
    chance: Tap
    dwell: Dwell
    # A second VIC and its memory, to draw the rows that `dwell` asks about.
    aside: Video
    aside_memory: U8 = array(MEMORY_SIZE)
    colour_clocks: I32 = array(256)  # for how long the colour register has had each value, that has not been looked at


class Vic20(Record):
    cpu: Cpu
    via1: Via
    via2: Via
    frame_start: int
    frame_end: int
    debug_exit: int  # the first value written to $910F, plus one
    inputs: Inputs
    serial: Serial
    deck: Deck
    # As the CPU reads it: RAM, ROM and what the VIC's registers were set to. Open bus holds its own page number.
    memory: U8 = array(0x10000)
    video: Video
    sound: Sound
    probe: ProbeState
    host: Host
