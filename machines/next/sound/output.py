"""Turns changes of level into 48 kHz samples, each the mean of its time, and logs what the guest wrote."""

from machines.common.edges import FINE, Output, note_edge
from machines.common.jit import inline, outline
from machines.common.record import wide
from machines.next.state import MOST_SAMPLES, MOST_SOUND_WRITES, Board

_SAMPLE_THIRDS = 1750  # a sample lasts 583 1/3 clocks
_GAIN = 449  # over 65536, and on levels that are scaled by _SAMPLE_THIRDS: 12 times the board's 13-bit mix
_AVERAGE_SHIFT = 9  # the output capacitor, which takes away anything below 15 Hz
_STEP_MASK = 2 * MOST_SAMPLES - 1
_CARRIED = 4  # samples past the end of a frame that its last instruction can reach


def output_of(m: Board) -> Output:
    return Output(m.host.edges, _GAIN * _SAMPLE_THIRDS / 65536, 2**-_AVERAGE_SHIFT)


@inline
def add_step(m: Board, time: int, left: int, right: int) -> None:
    if m.host.edges.wanted:
        note_edge(m.host.edges, (m.sound.phase + 3 * time) * FINE // _SAMPLE_THIRDS, left, right)
    steps = m.sound.steps
    sample, late = divmod(m.sound.phase + 3 * time, _SAMPLE_THIRDS)
    steps[sample & _STEP_MASK, 0] += left * (_SAMPLE_THIRDS - late)
    steps[sample & _STEP_MASK, 1] += right * (_SAMPLE_THIRDS - late)
    steps[sample + 1 & _STEP_MASK, 0] += left * late
    steps[sample + 1 & _STEP_MASK, 1] += right * late


@outline
def log_write(m: Board, register: int, value: int, time: int) -> None:
    """Past the log's end, writes are folded into its last entry."""
    host, entry = m.host, register << 8 | value
    if host.sound_write_count < MOST_SOUND_WRITES:
        host.sound_write_count += 1
    else:
        entry += 31 * wide(host.sound_writes[MOST_SOUND_WRITES - 1])
    last = host.sound_write_count - 1 & MOST_SOUND_WRITES - 1
    host.sound_writes[last] = entry & 0xFFFFFFFF
    host.sound_moments[last] = min((max(time, 0) << 16) // host.frame_clocks, 0xFFFF)


@outline
def end_frame(m: Board, clocks: int) -> None:
    sound = m.sound
    count, sound.phase = divmod(sound.phase % _SAMPLE_THIRDS + 3 * clocks, _SAMPLE_THIRDS)
    sound.sample_count = count
    for side in range(0 if m.host.is_unheard else 2):
        level, average = sound.levels[side], sound.averages[side]
        for index in range(count & MOST_SAMPLES - 1):
            level += wide(sound.steps[index, side])
            sound.steps[index, side] = 0
            swing = level * _GAIN - average
            average += swing >> _AVERAGE_SHIFT
            sound.samples[index, side] = min(max(swing + 0x8000 >> 16, -0x8000), 0x7FFF)
        sound.levels[side], sound.averages[side] = level, average
        for index in range(_CARRIED):
            sound.steps[index, side] = sound.steps[count + index & _STEP_MASK, side]
            sound.steps[count + index & _STEP_MASK, side] = 0
