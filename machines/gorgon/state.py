"""The engine's state, and the files that it has in memory."""

from machines.common.edges import Edges
from machines.common.record import I16, I32, U8, U16, U32, Record, array
from machines.gorgon.opcodes import ITEMS, SEGMENTS, STRING_VARIABLES
from machines.gorgon.packs import HEIGHT, MOST_IMAGES, MOST_NOTES, MOST_SEQUENCES, MOST_SPRITE_PIXELS, MOST_TUNES, WIDTH

CGA, EGA, TANDY, VGA = range(4)
MODES = ("cga", "ega", "tandy", "vga")

ART, BACK, MAP, MASK = range(4)  # what `target` picks
MUSIC, EFFECT = range(2)

COLUMNS, ROWS = 40, 25
SPRITES = 16
SLOTS = 4
CALL_DEPTH = 16
KEY_BUFFER = 64
TRANSPARENT = 0xFF  # in a loaded sprite file
FRAME_RATE = 60
FRAMES_PER_TICK = 3
TICKS_PER_SECOND = FRAME_RATE // FRAMES_PER_TICK
SAMPLES_PER_FRAME = 800

# Bits of `Vm.due`, in the order in which they are served: each of the engine's events for the room and then for the
# root script. The last two are the engine's own work.
ENGINE_EVENTS = ("input", "edge", "tick")
INPUT_DUE, EDGE_DUE, TICK_DUE = 3, 3 << 2, 3 << 4
ANSWER_DUE, RESTORE_DUE = 1 << 6, 1 << 7


class Call(Record):
    segment: int
    pc: int


class Vm(Record):
    depth: int  # of calls; 0 while no event is running
    calls: list[Call] = array(CALL_DEPTH)
    instruction: int  # where the last one began
    sp: int
    stack: I16 = array(256)
    arguments: I32 = array(4)  # of the instruction that was handed to Python
    work: int  # instructions in this frame
    wait: int  # ticks
    due: int
    variables: I16 = array(256)
    registers: I16 = array(64)
    seed: int
    items: U8 = array(ITEMS)
    visited: U8 = array(1008)
    achievements: U8 = array(256)
    strings: U8 = array(STRING_VARIABLES, 256)
    scripts: U8 = array(SEGMENTS, 12)  # the file in each segment
    file_position: int


class Area(Record):
    """Across in text columns, which are whole bytes in every mode; down in lines. The far edges are outside it."""

    left: int
    top: int
    right: int
    bottom: int


class Sprite(Record):
    x: int  # of the foot point
    y: int
    dx: int
    dy: int
    priority: int
    slot: int
    sequence: int
    frame: int
    delay: int  # ticks for which each frame is held, beyond the first
    held: int
    visible: int
    animated: int
    drawn: Area
    drawn_as: int  # position, priority and image in one number; 0 if it is not on the screen


SPRITE_REGISTERS = tuple(name for name in Sprite.__annotations__ if not name.startswith("drawn"))


class Display(Record):
    mode: int
    cga_colours: U8 = array(4)  # as the colour-select register picks them
    dac: U32 = array(256)  # six bits each of red, green and blue
    palette: int  # the last `pal`, plus 1
    # Each in the mode's own layout. The EGA's planes lie 2000h apart.
    art: U8 = array(0x10000)
    back: U8 = array(0x10000)
    video: U8 = array(0x10000)
    map: U8 = array(HEIGHT, WIDTH)
    mask: U8 = array(HEIGHT, WIDTH)
    target: int
    lines_above: int  # that `screen.limits` keeps from being refreshed
    lines_below: int
    # Text cells: character | foreground << 8 | background << 16, or 0 where the picture shows.
    text: U32 = array(ROWS, COLUMNS)
    text_shown: U32 = array(ROWS, COLUMNS)
    art_changed: int
    back_changed: int
    text_changed: int
    palette_changed: int
    # What the monitor shows: one or the other, by mode.
    rgbi: U8 = array(HEIGHT, 2 * WIDTH)
    rgb18: U32 = array(HEIGHT, 2 * WIDTH)


class Voice(Record):
    tune: int  # plus 1; 0 is silence
    looped: int
    note: int
    frames_played: int
    queued: int  # plus 1
    queued_looped: int


class Speaker(Record):
    voices: list[Voice] = array(2)
    divisor: int  # of timer channel 2; 0 while the gate is shut
    elapsed: int  # in this half of the wave, in 48,000ths of a timer tick
    high: int
    writes: U32 = array(1)
    write_count: int
    samples: I16 = array(SAMPLES_PER_FRAME, 2)


class Keyboard(Record):
    held: U8 = array(256)  # by key code
    buffer: U8 = array(KEY_BUFFER)
    count: int
    dx: int
    dy: int


class Console(Record):
    foreground: int
    background: int
    printed: U32 = array(ROWS, COLUMNS)
    box: U32 = array(ROWS, COLUMNS)
    box_open: int
    prompt: U8 = array(COLUMNS)
    command: U8 = array(COLUMNS)  # the last line that was entered
    last_command: U8 = array(COLUMNS)  # and the last that was not empty
    stale: int  # the status line or the prompt must be written again


class Engine(Record):
    vm: Vm
    display: Display
    sprites: list[Sprite] = array(SPRITES)
    sprite_files: I32 = array(SLOTS)  # 0 is none, 1 is RES2, n + 1 is RES2_n
    speaker: Speaker
    keyboard: Keyboard
    console: Console
    map_at_feet: int
    in_frame: int
    tick_phase: int
    loading: int  # frames until `next_room` is entered
    next_room: int
    exited: int
    exit_status: int


class Segment(Record):
    code: U8 = array(0x10000)
    code_size: int
    line_starts: U8 = array(0x10000)
    data: I16 = array(256)
    data_count: int
    # Event names are numbered as they are met, so that `call` compares numbers.
    string_names: I32 = array(0x8000)
    event_names: I32 = array(256)
    event_offsets: I32 = array(256)
    event_count: int
    engine_events: I32 = array(4)  # offsets plus 1


class SpriteFile(Record):
    image_count: int
    sequence_count: int
    offsets: I32 = array(MOST_IMAGES)
    widths: U8 = array(MOST_IMAGES)
    heights: U8 = array(MOST_IMAGES)
    firsts: U16 = array(MOST_SEQUENCES)
    lengths: U16 = array(MOST_SEQUENCES)
    pixels: U8 = array(MOST_SPRITE_PIXELS)


class Tunes(Record):
    starts: I32 = array(MOST_TUNES + 1)
    notes: U16 = array(MOST_NOTES, 2)


class Media(Record):
    """Checked copies of the read-only files that the state names, and scratch space. It is no part of the state."""

    segments: list[Segment] = array(SEGMENTS)
    slots: list[SpriteFile] = array(SLOTS)
    tunes: list[Tunes] = array(2)
    font: U8 = array(256, 8)
    areas: list[Area] = array(SPRITES)
    order: I32 = array(SPRITES)
    edges: Edges
    stops_at_lines: int
    has_stopped: int  # before the line that comes next
    redrawn: int  # whether any dot on the monitor changed in this frame
