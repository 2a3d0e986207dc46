"""Video memory as each adapter lays it out, and what the monitor makes of it.

A dot is one of the 320 across; a pixel of the game is two dots. The leftmost dot of a byte is in its top bits.
"""

import numpy as np

from machines.common.jit import inline, outline
from machines.common.record import U8, U32, U64, wide
from machines.gorgon.packs import HEIGHT, WIDTH
from machines.gorgon.state import CGA, EGA, TANDY, Display

BANK = 0x2000  # between the CGA's and the Tandy's banks of lines, and between the EGA's planes

# The eight dots of one plane's byte, one to a byte.
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8)).view(np.uint64).copy()


@inline
def line_offset(mode: int, y: int) -> int:
    if mode == CGA:
        return (y & 1) * BANK + (y >> 1) * 80
    if mode == TANDY:
        return (y & 3) * BANK + (y >> 2) * 160
    return y * (40 if mode == EGA else 320)


@inline
def column_bytes(mode: int) -> int:
    return 2 if mode == CGA else 1 if mode == EGA else 4 if mode == TANDY else 8


@inline
def _merge(buffer: U8, offset: int, bits: int, value: int) -> None:
    buffer[offset & 0xFFFF] = wide(buffer[offset & 0xFFFF]) & ~bits | value & bits


@inline
def put(mode: int, buffer: U8, line: int, x: int, dots: int, colour: int) -> None:
    """Sets one dot, or two from an even `x`, in the line that starts at offset `line`."""
    if mode == CGA:
        _merge(buffer, line + (x >> 2), (0xFF00 >> 2 * dots & 0xFF) >> 2 * (x & 3), (colour & 3) * 0x55)
    elif mode == TANDY:
        _merge(buffer, line + (x >> 1), (0xFF00 >> 4 * dots & 0xFF) >> 4 * (x & 1), (colour & 15) * 0x11)
    elif mode == EGA:
        for plane in range(4):
            _merge(buffer, plane * BANK + line + (x >> 3), (0xFF00 >> dots & 0xFF) >> (x & 7), -(colour >> plane & 1))
    else:
        for dot in range(dots):
            buffer[(line + x + dot) & 0xFFFF] = colour & 0xFF


@outline
def put_screen(mode: int, buffer: U8, pixels: U8, shift: int) -> None:
    for y in range(HEIGHT):
        line = line_offset(mode, y)
        for x in range(WIDTH):
            put(mode, buffer, line, 2 * x, 2, wide(pixels[y, x]) + shift)


@outline
def copy(mode: int, source: U8, target: U8, left: int, top: int, right: int, bottom: int) -> None:
    """`left` and `right` are text columns. The area must lie on the screen."""
    size = column_bytes(mode)
    if mode == CGA or mode == EGA:
        count = (right - left) * size
        for plane in range(4 if mode == EGA else 1):
            for y in range(top, bottom):
                start = plane * BANK + line_offset(mode, y) + left * size
                for offset in range(start, start + count):
                    target[offset & 0xFFFF] = source[offset & 0xFFFF]
    else:
        source_words, target_words = source.view(np.uint32), target.view(np.uint32)
        for y in range(top, bottom):
            start = line_offset(mode, y)
            for offset in range(start + left * size >> 2, start + right * size >> 2):
                target_words[offset & 0x3FFF] = source_words[offset & 0x3FFF]


@outline
def put_text(display: Display, font: U8, left: int, top: int, right: int, bottom: int) -> None:
    """Writes the text cells that lie in an area straight to video memory."""
    mode = display.mode & 3
    for row in range(top >> 3, bottom + 7 >> 3):
        for column in range(left, right):
            cell = wide(display.text[row, column])
            if cell:
                for y in range(max(top, 8 * row), min(bottom, 8 * row + 8)):
                    dots = wide(font[cell & 0xFF, y & 7])
                    for x in range(8):
                        colour = cell >> (8 if dots << x & 0x80 else 16)
                        put(mode, display.video, line_offset(mode, y), 8 * column + x, 1, colour)


@inline
def _replace(row: U32 | U64, index: int, value: int) -> int:
    """Returns the bits that changed."""
    was, row[index] = wide(row[index]), value
    return was ^ value


@outline
def scan_out(display: Display, left: int, top: int, right: int, bottom: int) -> bool:
    """Returns whether any dot changed."""
    mode, video = display.mode & 3, display.video
    cells = display.rgbi.view(np.uint64)  # eight dots at a time
    four_colours = changes = 0
    for value in range(4):
        four_colours |= wide(display.cga_colours[value]) << 8 * value
    for y in range(top, bottom):
        line = line_offset(mode, y)
        if mode == EGA:
            for column in range(left, right):
                dots = 0
                for plane in range(4):
                    dots |= wide(_SPREAD[video[(plane * BANK + line + column) & 0xFFFF]]) << plane
                changes |= _replace(cells[y], column & 63, dots)
        elif mode == CGA:
            for column in range(left, right):
                bits = wide(video[(line + 2 * column) & 0xFFFF]) << 8 | wide(video[(line + 2 * column + 1) & 0xFFFF])
                dots = 0
                for x in range(8):
                    dots |= (four_colours >> 8 * (bits >> 14 - 2 * x & 3) & 15) << 8 * x
                changes |= _replace(cells[y], column & 63, dots)
        elif mode == TANDY:
            for column in range(left, right):
                dots = 0
                for x in range(4):
                    pair = wide(video[(line + 4 * column + x) & 0xFFFF])
                    dots |= (pair >> 4 | (pair & 15) << 8) << 16 * x
                changes |= _replace(cells[y], column & 63, dots)
        else:
            colours = display.rgb18[y]
            for column in range(left, right):
                for x in range(8):
                    dot = 8 * column + x & 0x1FF
                    changes |= _replace(colours, dot, wide(display.dac[video[(line + dot) & 0xFFFF]]))
    return changes != 0
