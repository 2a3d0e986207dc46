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
def _look(m: Vic20, row: Row, clock: int) -> None:
    """Draws the line that was sought aside, as it would be now."""
    video, asked = m.host.aside, m.host.dwell
    vic_video.reset_shades(video, m.host.shades)
    vic_video.finish_line(video, m.host.aside_memory, m.host.shades, True)
    for pixel in range(row.first, row.end):
        at = min(row.y * video.width + dwell.column(asked, pixel), vic_video.MOST_PIXELS)
        dwell.tally(asked, pixel, wide(video.pixels[at]), clock)


@inline
def _look_at_all(m: Vic20, address: int, clock: int) -> None:
    """At the rows in which the byte just written may show. -1 is a register."""
    video, asked = m.host.aside, m.host.dwell
    for index in range(min(asked.row_count, MOST_ROWS)):
        row = asked.rows[index]
        left, right = dwell.column(asked, row.first), dwell.column(asked, row.end - 1)
        vic_video.seek_line(video, row.y + video.first_line)
        if address < 0 or vic_video.shows_between(video, m.host.aside_memory, address, left, right):
            _look(m, row, clock)


@outline
def _look_at_colours(m: Vic20, since: int) -> None:
    """Stripes in the border take thousands of writes. Only the time in all counts, so each value is drawn once."""
    video, spent = m.host.aside, m.host.colour_clocks
    last = video.registers[vic_video.COLOURS]
    for value in range(len(spent)):
        if spent[value]:
            video.registers[vic_video.COLOURS] = value
            _look_at_all(m, -1, since)
            since, spent[value] = since + wide(spent[value]), 0
    video.registers[vic_video.COLOURS] = last
    _look_at_all(m, -1, since)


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
    first_stripe = last_stripe = -1  # the clocks of writes to the colour register that have not been looked at
    for index in range(min(host.logged, LOG_SIZE)):
        clock, address, value = log.write_at(m, index)
        clock = min(clock, clocks - 1)
        if address == vic_video.REGISTERS + vic_video.COLOURS:
            if first_stripe >= 0:
                host.colour_clocks[video.registers[vic_video.COLOURS]] += clock - last_stripe
            first_stripe, last_stripe = clock if first_stripe < 0 else first_stripe, clock
            video.registers[vic_video.COLOURS] = value
            continue
        is_register = address >> 4 == vic_video.REGISTERS >> 4
        if is_register:
            may_show = not _FIRST_VOICE <= address & 15 < vic_video.AUXILIARY
        else:
            may_show = vic_video.sees(address) and shown >> (address >> 10) & 1 != 0
        if may_show and first_stripe >= 0:
            _look_at_colours(m, first_stripe)
            first_stripe = -1
        if is_register:
            video.registers[address & 15] = value
            shown = _blocks_shown(m)
        elif vic_video.sees(address):
            vic_video.store(memory, address, value)
        if may_show:
            _look_at_all(m, -1 if is_register else address, clock)
    if first_stripe >= 0:
        _look_at_colours(m, first_stripe)
    if frame_over:
        dwell.end_frame(host.dwell, clocks)
