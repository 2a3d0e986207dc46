"""Brings the VIC up to the CPU's clock, replaying the CPU's writes at the cycles in which they were made."""

from typing import Annotated

from machines.common.jit import entry, inline
from machines.common.record import State
from machines.vic20 import log, vic_sound, vic_video
from machines.vic20.models import LONG_FIELD, SHORT_FIELD
from machines.vic20.state import LOG_SIZE, Vic20

NTSC_LINES = 261
_INTERLACE = 0x80


@inline
def _store_what_cannot_show(m: Vic20, index: int, end: int, shown: int) -> int:
    """Most writes cannot change the picture, so the beam need not be brought up to them. Returns the next that can."""
    while index < end:
        _, address, value = log.write_at(m, index)
        if shown >> (address >> 10) & 1:
            break
        vic_video.store_ram(m.host.vic_memory, address, value)
        index += 1
    return index


@inline
def _write_sound(m: Vic20, cycle: int, register: int, value: int, is_heard: bool) -> None:
    host = m.host
    heard = value & 0x0F if register == vic_sound.VOLUME else value
    if vic_sound.FIRST_VOICE <= register < vic_sound.VOLUME + (heard != m.sound.volume):
        vic_sound.write_register(m.sound, host.edges, cycle, register, heard, is_heard)
        at = host.sound_write_count & LOG_SIZE // 2 - 1
        host.sound_writes[at] = register << 8 | heard
        host.sound_moments[at] = min((cycle << 16) // (m.frame_end - m.frame_start), 0xFFFF)
        host.sound_write_count += 1


@entry
def run_vic(state: Annotated[State, Vic20], frame_over: bool, is_seen: bool, is_heard: bool) -> int:
    """Returns the number of samples in the last whole frame."""
    m: Vic20 = state[0]
    video, sound, host, memory, shades = m.video, m.sound, m.host, m.host.vic_memory, m.host.shades
    frame_cycles = m.frame_end - m.frame_start
    lines = frame_cycles // video.line_cycles
    now = m.cpu.clock - m.frame_start
    line_start = sound.cycle - video.cycle
    index, logged, shown = 0, min(host.logged, LOG_SIZE), vic_video.blocks_shown(video)
    vic_video.reset_shades(video, shades)
    while True:
        index = _store_what_cannot_show(m, index, logged, shown)
        cycle, address, value = log.write_at(m, index) if index < logged else (now, 0, 0)
        while cycle >= line_start + video.line_cycles:
            vic_video.next_line(video, memory, shades, lines, is_seen)
            line_start += video.line_cycles
        if index >= logged or vic_video.changes_fetches(video, address):
            vic_video.fetch_until(video, memory, cycle - line_start, is_seen)
        if index >= logged:
            break
        index += 1
        register = address & 15
        if address >> 4 != vic_video.REGISTERS >> 4:
            vic_video.store(memory, address, value)
            continue
        _write_sound(m, cycle, register, value, is_heard)
        if register >= vic_video.AUXILIARY:
            vic_video.write_colours(video, shades, cycle - line_start, register, value)
        else:
            video.registers[register] = value
            shown = vic_video.blocks_shown(video)
    vic_video.paint_until(video, shades, shades.last_change)
    host.logged = 0
    vic_sound.play_until(sound, host.edges, now, is_heard)
    if frame_over:
        vic_sound.finish_frame(sound, frame_cycles, is_heard)
        if video.ntsc:
            interlaced = video.registers[vic_video.LEFT] & _INTERLACE
            lines = SHORT_FIELD if lines == LONG_FIELD else LONG_FIELD if interlaced else NTSC_LINES
        m.frame_start = m.frame_end
        m.frame_end += lines * video.line_cycles
    return sound.sample_count
