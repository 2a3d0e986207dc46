"""Answers `Dwell`'s questions from the log of the CPU's writes, before the VIC itself goes through that log."""

from typing import Annotated

from machines.common import dwell
from machines.common.dwell import MOST_ROWS, Row
from machines.common.jit import entry, inline, outline
from machines.common.record import State, wide
from machines.vic20 import log, vic_video
from machines.vic20.state import LOG_SIZE, Vic20

_FIRST_VOICE = 10


@outline
def _look(m: Vic20, row: Row, address: int, clock: int) -> None:
    """Draws a row aside as it would be now, unless it cannot show the byte just written. -1 is a register."""
    video, asked = m.host.aside, m.host.dwell
    vic_video.seek_line(video, row.y + video.first_line)
    if address < 0 or vic_video.shows_on_this_line(video, address):
        vic_video.reset_shades(video, m.host.shades)
        vic_video.finish_line(video, m.host.aside_memory, m.host.shades, True)
        for pixel in range(row.first, row.end):
            at = min(row.y * video.width + dwell.column(asked, pixel), vic_video.MOST_PIXELS)
            dwell.tally(asked, pixel, wide(video.pixels[at]), clock)


@inline
def _look_at_all(m: Vic20, address: int, clock: int) -> None:
    for index in range(min(m.host.dwell.row_count, MOST_ROWS)):
        _look(m, m.host.dwell.rows[index], address, clock)


@inline
def _blocks_shown(m: Vic20) -> int:
    m.host.aside.row_address = 0
    return vic_video.blocks_shown(m.host.aside)


@entry
def linger(state: Annotated[State, Vic20], frame_over: bool) -> None:
    m: Vic20 = state[0]
    host, real, video, memory = m.host, m.video, m.host.aside, m.host.aside_memory
    video.line_cycles, video.most_columns, video.width, video.height = (
        real.line_cycles,
        real.most_columns,
        real.width,
        real.height,
    )
    video.first_dot, video.first_line = real.first_dot, real.first_line
    for register in range(16):
        video.registers[register] = real.registers[register]
    for address in range(len(memory)):
        memory[address] = host.vic_memory[address]
    _look_at_all(m, -1, m.sound.cycle if host.dwell.fresh else 0)
    host.dwell.fresh = 1
    clocks, shown = m.frame_end - m.frame_start, _blocks_shown(m)
    for index in range(min(host.logged, LOG_SIZE)):
        clock, address, value = log.write_at(m, index)
        clock = min(clock, clocks - 1)
        if 0x9000 <= address < 0x9010:
            video.registers[address & 15] = value
            shown = _blocks_shown(m)
            if not _FIRST_VOICE <= address & 15 < vic_video.AUXILIARY:
                _look_at_all(m, -1, clock)
        elif vic_video.sees(address):
            vic_video.store(memory, address, value)
            if shown >> (address >> 10) & 1:
                _look_at_all(m, address, clock)
    if frame_over:
        dwell.end_frame(host.dwell, clocks)
