"""The picture of the VIC 6560 (NTSC) and 6561 (PAL).

A line is fetched in runs between the writes that change what it fetches, and painted once, in each dot's own colours.
"""

import numpy as np

from machines.common.jit import inline, load_word, outline, store_word
from machines.common.record import U8, Record, array, wide
from machines.common.vectors import (
    BYTE_LANES,
    Vector,
    copy_some_bytes,
    load_bytes,
    store_bytes,
    store_some_bytes,
    where,
)

REGISTERS = 0x9000
LEFT, TOP, COLUMNS, ROWS, RASTER, BASES, AUXILIARY, COLOURS = 0, 1, 2, 3, 4, 5, 14, 15
# The VIC's `memory` is its 14-bit address space, then its first 4K again and colour RAM twice, so that no fetch wraps,
# and last 1K for the writes that it cannot see.
WRAPPED, COLOUR_CELLS, UNSEEN, MEMORY_SIZE = 0x4000, 0x5000, 0x5800, 0x5C00
MOST_PIXELS = 232 * 284

_WAITING, _PENDING, _SHOWING, _DONE = range(4)
_FETCH_DELAY = 4  # cycles from the window's opening to the first fetch
_DOT_DELAY = 6  # cycles from the window's opening to its first dot

# The CPU's addresses in blocks of 1K: which have what, and where the VIC's memory has the RAM.
_RAM_BLOCKS, _REGISTER_BLOCK, _COLOUR_BLOCK = 0b1111_0001, 1 << (REGISTERS >> 10), 1 << (0x9400 >> 10)
_PLACES = np.array([0x2000 | block << 10 if _RAM_BLOCKS >> block & 1 else UNSEEN for block in range(64)], np.uint16)

# For each dot of eight cells: its bit of the glyph, and the high and the low bit of its pair.
_BIT = np.array([0x80 >> dot % 8 for dot in range(BYTE_LANES)], np.uint8)
_HIGH_BIT, _LOW_BIT = _BIT[0::2].repeat(2), _BIT[1::2].repeat(2)
_DOTS = 256  # of a line, more than are shown
_MOST_CELLS = 0x600  # more than the rows of one frame have


class Video(Record):
    # The model, and the part of its raster that a television shows.
    ntsc: int
    line_cycles: int
    most_columns: int
    first_dot: int
    first_line: int
    width: int
    height: int

    registers: U8 = array(16)
    line: int
    cycle: int  # the last that has been run
    area: int
    rows: int
    columns: int
    row: int
    row_line: int
    row_address: int  # within the screen
    row_step: int

    # This line.
    opened: int
    opened_at: int
    fetches: int  # two a cell
    painted: int  # dots
    codes: U8 = array(32)
    cell_colours: U8 = array(32)
    glyphs: U8 = array(32)

    pixels: U8 = array(MOST_PIXELS + 512)  # stored states have this length


class Shades(Record):
    """The two colour registers at each dot of this line. Nothing is kept from one call of an entry to the next."""

    colours: U8 = array(3 * _DOTS)
    auxiliary: U8 = array(3 * _DOTS)
    last_change: int  # the dot, or 0
    kept: U8 = array(_DOTS)  # for `paint_until`


@inline
def _cell_height(video: Video) -> int:
    return 8 << (wide(video.registers[ROWS]) & 1)


def window(video: Video) -> tuple[int, int, int, int]:
    """Where the registers now put the text in the picture: left, top, width and height."""
    left, top, columns, rows = video.registers[: ROWS + 1].tolist()
    width, height = 8 * min(columns & 0x7F, video.most_columns), (rows >> 1 & 0x3F) * int(_cell_height(video))
    return 4 * (left & 0x7F) - video.first_dot, 2 * top - video.first_line, width, height


@inline
def _screen(video: Video) -> int:
    return (wide(video.registers[BASES]) & 0xF0) << 6 | (wide(video.registers[COLUMNS]) & 0x80) << 2


@inline
def _characters(video: Video) -> int:
    return (wide(video.registers[BASES]) & 0x0F) << 10


@inline
def _glyph_line(video: Video) -> int:
    return _characters(video) + (video.row_line & _cell_height(video) - 1)


@inline
def sees(address: int) -> bool:
    """Of the CPU's addresses, the built-in RAM and the colour RAM. It cannot see an expansion."""
    return (_RAM_BLOCKS | _COLOUR_BLOCK) >> (address >> 10) & 1 != 0


@inline
def store_ram(memory: U8, address: int, value: int) -> None:
    memory[wide(_PLACES[address >> 10 & 63]) | address & 0x3FF] = value


@inline
def store(memory: U8, address: int, value: int) -> None:
    if address < 0x2000:
        store_ram(memory, address, value)
    else:
        cell = address & 0x3FF
        memory[0x1400 | cell] = memory[COLOUR_CELLS + cell] = memory[COLOUR_CELLS + 0x400 + cell] = value & 0x0F


@inline
def _blocks(start: int, length: int) -> int:
    """A bit for each 1K that these addresses touch."""
    return (2 << ((start + length - 1) >> 10 & 31)) - (1 << (start >> 10))


@inline
def blocks_shown(video: Video) -> int:
    """A bit for each 1K of the CPU's addresses that can change this frame, while the registers stay as they are."""
    fetched = _blocks(_screen(video), video.row_address + _MOST_CELLS)
    fetched |= _blocks(_characters(video), 256 * _cell_height(video))
    return fetched >> 8 & _RAM_BLOCKS | _REGISTER_BLOCK | _COLOUR_BLOCK  # the CPU's address 0 is the VIC's $2000


@inline
def shows_on_this_line(video: Video, address: int) -> bool:
    """Whether a fetch of this line may read that byte."""
    if video.area == _WAITING and wide(video.registers[TOP]) != video.line >> 1:
        return False
    return (address - _screen(video) - video.row_address) & 0x3FF < 32 or (address - _glyph_line(video)) & 7 == 0


@inline
def changes_fetches(video: Video, address: int) -> bool:
    """Whether this line must be fetched up to a write to a register or to memory, before it is made."""
    return address & 15 <= BASES if address >> 4 == REGISTERS >> 4 else shows_on_this_line(video, address)


@inline
def _open_window(video: Video, cycle: int) -> None:
    video.opened, video.opened_at, video.area, video.row_step = 1, cycle, _SHOWING, 0


@inline
def _first_bytes(count: int) -> int:
    """Of a word, as a mask."""
    return -1 if count >= 8 else (1 << 8 * max(count, 0)) - 1


@inline
def fetch_until(video: Video, memory: U8, cycle: int, is_seen: bool) -> None:
    """Runs the counters and, if the line is seen, the fetches up to and including a cycle of this line."""
    previous = video.cycle
    if cycle <= previous:
        return
    video.cycle = cycle
    if video.area == _WAITING and wide(video.registers[TOP]) == video.line >> 1:
        video.area = _PENDING if video.rows else _DONE
    if previous < 1:
        video.columns = min(wide(video.registers[COLUMNS]) & 0x7F, video.most_columns)
    if video.line == 0 and previous < 2 <= cycle:
        video.rows = wide(video.registers[ROWS]) >> 1 & 0x3F
    left = wide(video.registers[LEFT]) & 0x7F
    if not video.opened and previous < left <= cycle and _PENDING <= video.area <= _SHOWING:
        _open_window(video, left)
    if not video.opened:
        return

    done, due = video.fetches & 0x7F, min(cycle + 1 - video.opened_at - _FETCH_DELAY, 2 * video.columns, 64)
    if due <= done:
        return
    video.fetches = due
    if video.row_line == _cell_height(video) - 1 and due >> 1 > done >> 1:
        video.row_step = due >> 1
    if is_seen:
        _fetch(video, memory, done, due)


@inline
def _fetch(video: Video, memory: U8, done: int, due: int) -> None:
    screen, glyph_line, height = _screen(video) + video.row_address, _glyph_line(video), _cell_height(video)
    first, end = (done + 1) >> 1, (due + 1) >> 1
    copy_some_bytes(video.codes, memory, screen & 0x3FFF, first, end)
    copy_some_bytes(video.cell_colours, memory, COLOUR_CELLS + (screen & 0x3FF), first, end)
    for eight in range(first & 56, due >> 1, 8):
        glyphs = 0
        for column in range(8):
            code = wide(memory[(screen & 0x3FFF) + (eight & 24) + column])
            glyphs |= wide(memory[glyph_line + code * height]) << 8 * column
        fetched = _first_bytes((due >> 1) - eight) & ~_first_bytes(first - eight)
        store_word(video.glyphs, eight, glyphs & fetched | load_word(video.glyphs, eight) & ~fetched)
    if done & 1:  # the run before ended between a code and its glyph
        video.glyphs[done >> 1 & 31] = memory[glyph_line + wide(video.codes[done >> 1 & 31]) * height]


@inline
def _shade_from(plane: U8, dot: int, value: int) -> None:
    for at in range(0, _DOTS, BYTE_LANES):
        store_bytes(plane, dot + at, value)


@inline
def reset_shades(video: Video, shades: Shades) -> None:
    """To the present colours."""
    _shade_from(shades.colours, 0, wide(video.registers[COLOURS]))
    _shade_from(shades.auxiliary, 0, wide(video.registers[AUXILIARY]))
    shades.last_change = 0


@inline
def _eight_cells(video: Video, shades: Shades, column: int, dot: int) -> Vector:
    glyphs, cell_colours = load_bytes(video.glyphs, column, 8), load_bytes(video.cell_colours, column, 8)
    colours, auxiliary = load_bytes(shades.colours, dot, 1), load_bytes(shades.auxiliary, dot, 1) >> 4
    border, background, ink = colours & 7, colours >> 4, cell_colours & 7
    is_set, is_low = glyphs & load_bytes(_BIT, 0, 1), glyphs & load_bytes(_LOW_BIT, 0, 1)
    plain = where(colours & 8, where(is_set, ink, background), where(is_set, background, ink))
    high, low = where(is_low, auxiliary, ink), where(is_low, border, background)
    return where(cell_colours & 8, where(glyphs & load_bytes(_HIGH_BIT, 0, 1), high, low), plain)


@inline
def _paint(video: Video, shades: Shades, row: int) -> None:
    """The whole of this line, from that pixel on."""
    first, width = video.first_dot, video.width
    for x in (0, BYTE_LANES, 2 * BYTE_LANES, width - BYTE_LANES):
        store_bytes(video.pixels, row + x, load_bytes(shades.colours, first + x, 1) & 7)
    if video.opened:
        dot = left = 4 * (video.opened_at & 0x7F)
        right = min(left + 8 * video.columns, first + width)
        while dot < right:
            cells = _eight_cells(video, shades, (dot - left) >> 3 & 24, dot)
            store_some_bytes(video.pixels, row + dot - first, cells, first - dot, right - dot)
            dot += BYTE_LANES


@outline
def paint_until(video: Video, shades: Shades, dot: int) -> None:
    """For a line in which the machine has stopped. It leaves alone what was painted before, and what is to come."""
    y, width = video.line - video.first_line, video.width
    start, end = max(video.painted - video.first_dot, 0), min(dot - video.first_dot, width)
    if 0 <= y < video.height and start < end:
        video.painted = video.first_dot + end
        for x in range(width):
            shades.kept[x] = video.pixels[y * width + x]
        _paint(video, shades, y * width)
        for x in range(width):
            if not start <= x < end:
                video.pixels[y * width + x] = shades.kept[x]


@inline
def next_line(video: Video, memory: U8, shades: Shades, lines: int, is_seen: bool) -> None:
    """Finishes this line, and runs cycle 0 of the next."""
    finish_line(video, memory, shades, is_seen)
    fetched = video.opened and video.columns and video.opened_at + _FETCH_DELAY <= video.line_cycles
    if video.area == _WAITING and wide(video.registers[TOP]) == video.line >> 1:
        video.area = _PENDING if video.rows else _DONE
    video.row_line += video.area == _SHOWING
    video.line += 1
    video.cycle = video.opened = video.fetches = video.painted = 0
    if video.line >= lines:
        video.line = video.row = video.row_line = video.row_address = video.row_step = 0
        video.area = _WAITING
    if video.registers[LEFT] & 0x7F == 0 and _PENDING <= video.area <= _SHOWING:
        _open_window(video, 0)
    if video.area == _SHOWING:
        height = _cell_height(video)
        if video.row_line == height or video.row_line == 2 * height:
            video.row_line = 0
            video.row_step = video.columns if fetched else 0
            video.row += 1
            if video.row == video.rows:
                video.area = _DONE
        video.row_address += video.row_step
        video.row_step = 0


@inline
def seek_line(video: Video, line: int) -> None:
    """Puts the beam before a line, as if the registers had been what they are since the frame began."""
    video.columns = min(wide(video.registers[COLUMNS]) & 0x7F, video.most_columns)
    video.rows = wide(video.registers[ROWS]) >> 1 & 0x3F
    video.line, video.cycle = line, -1
    video.opened = video.fetches = video.painted = 0
    below_top = line - 2 * wide(video.registers[TOP])
    video.row, video.row_line = below_top >> 3 + (video.registers[ROWS] & 1), below_top & _cell_height(video) - 1
    video.row_address = video.row * video.columns
    video.area = _SHOWING if 0 <= video.row < video.rows else _DONE


@inline
def shows_between(video: Video, memory: U8, address: int, left: int, right: int) -> bool:
    """After `seek_line`: whether that byte may show from the one pixel to the other, as a code, colour or glyph."""
    screen, glyph_line, height = _screen(video) + video.row_address, _glyph_line(video), _cell_height(video)
    before = video.first_dot - 4 * (wide(video.registers[LEFT]) & 0x7F)
    first, last = max(left + before >> 3, 0), min(right + before >> 3, video.columns - 1)
    if video.area != _SHOWING:
        return False
    if first <= address - screen & 0x3FF <= last:
        return True
    for cell in range(first, 0 if address - glyph_line & 7 else last + 1):
        if glyph_line + wide(memory[(screen & 0x3FFF) + cell]) * height - address & 0x3FF == 0:
            return True
    return False


@inline
def finish_line(video: Video, memory: U8, shades: Shades, is_seen: bool) -> None:
    fetch_until(video, memory, video.line_cycles - 1, is_seen)
    y = video.line - video.first_line
    if video.painted:
        paint_until(video, shades, _DOTS)
    elif is_seen and 0 <= y < video.height:
        _paint(video, shades, y * video.width)
    if shades.last_change:
        reset_shades(video, shades)


@inline
def write_colours(video: Video, shades: Shades, cycle: int, register: int, value: int) -> None:
    """Colours change one dot into a cycle's four, and inverse two dots later."""
    dot = shades.last_change = max(4 * (cycle - _DOT_DELAY) + 1, 1) & 2 * _DOTS - 1
    if register == AUXILIARY:
        _shade_from(shades.auxiliary, dot, value)
    else:
        inverted = (wide(video.registers[COLOURS]) ^ value) & 8
        _shade_from(shades.colours, dot, value)
        shades.colours[dot] = shades.colours[dot + 1] = value ^ inverted
        shades.last_change += 2 if inverted else 0
    video.registers[register] = value
