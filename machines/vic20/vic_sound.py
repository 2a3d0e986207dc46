"""The sound of the VIC: three tones and a noise, each a shift register, through the VIC-20's output filters."""

from machines.common.edges import FINE, Edges, Output, note_edge
from machines.common.jit import inline, outline
from machines.common.record import I16, I32, Record, array, wide

FIRST_VOICE, VOLUME = 10, 14
MOST_SAMPLES = 1024

_NOISE = 3
_FRACTION = 32  # bits of a position, in samples
_UNIT = 1 << 8  # a step is shared between two samples in this many parts
# The output stage passes 159 Hz to 1.6 kHz. These are the filters' shares of 1/4096 a sample.
_LOW_PASS, _HIGH_PASS = 706, 84
_GAIN = 360  # four voices and the offset, at volume 15, stay within 16 bits


class Voice(Record):
    register: int
    wait: int  # cycles until it next shifts
    shifter: int
    output: int


class Sound(Record):
    cycle_length: int  # in samples
    phase: int  # where the frame begins within a sample
    cycle: int  # of the frame
    voices: list[Voice] = array(4)
    volume: int
    noise: int  # the feedback register, inverted, so that 0 is at rest
    level: int
    low_passed: int
    offset: int
    steps: I32 = array(MOST_SAMPLES)  # changes of level, by sample
    sample_count: int
    samples: I16 = array(MOST_SAMPLES, 2)


def output_of(edges: Edges) -> Output:
    return Output(edges, _GAIN, _HIGH_PASS / 4096, _LOW_PASS / 4096)


@inline
def _step(sound: Sound, edges: Edges, cycle: int, change: int) -> None:
    position = sound.phase + cycle * sound.cycle_length
    if edges.wanted:
        note_edge(edges, position * FINE >> _FRACTION, change, change)
    sample, late = position >> _FRACTION, position >> _FRACTION - 8 & _UNIT - 1
    sound.steps[sample & MOST_SAMPLES - 1] += change * (_UNIT - late)
    sound.steps[(sample + 1) & MOST_SAMPLES - 1] += change * late


@inline
def _fed_back(noise: int, ticks: int, enabled: int) -> int:
    """The feedback register after up to four ticks, with the bits that have left it still on top."""
    taps = noise >> 4 - ticks ^ noise >> 13 - ticks ^ noise >> 15 - ticks ^ noise >> 16 - ticks
    return noise << ticks | ~taps & (enabled << ticks) - enabled


@inline
def _shifted(shifter: int, shifts: int, enabled: int) -> int:
    return (shifter << shifts | ~shifter >> 8 - shifts & (enabled << shifts) - enabled) & 0xFF


@inline
def _play_voice(sound: Sound, edges: Edges, end: int, number: int, is_noise: bool) -> None:
    voice = sound.voices[number]
    enabled = voice.register >> 7 & 1
    period = ((126 - voice.register & 127) + 1) << 4 - number
    cycle = sound.cycle + (voice.wait & 0xFFF)
    shifter, output, noise = voice.shifter, voice.output, sound.noise
    while cycle < end:
        if not (enabled or output or (noise if is_noise else shifter)):
            cycle += (end - cycle + period - 1) // period * period
            break
        if is_noise and enabled and cycle + 3 * period < end:  # four ticks at once, if they are not heard
            ahead = _fed_back(noise, 4, 1)
            rises = ahead >> 2 & ~ahead >> 1 & 15
            shifts = wide(rises != 0) + wide(rises & rises - 1 != 0)
            later = _shifted(shifter, shifts, 1)
            if (later ^ -output) & (2 << shifts) - 1 == 0:
                noise, shifter, cycle = ahead & 0xFFFF, later, cycle + 4 * period
                continue
        # The noise's shifter moves when bit 0 of the feedback register has risen.
        shifter = _shifted(shifter, wide(noise & 3 == 2) if is_noise else 1, enabled)
        if is_noise:
            noise = _fed_back(noise, 1, enabled) & 0xFFFF
        level = shifter & (enabled if is_noise else 1)
        if level != output:
            _step(sound, edges, cycle, (level - output) * sound.volume)
            output = level
        cycle += period
    voice.wait, voice.shifter, voice.output, sound.noise = cycle - end, shifter, output, noise


@outline
def play_until(sound: Sound, edges: Edges, end: int, is_heard: bool) -> None:
    if is_heard:
        for number in range(_NOISE):
            _play_voice(sound, edges, end, number, False)
        _play_voice(sound, edges, end, _NOISE, True)
    sound.cycle = end


@inline
def write_register(sound: Sound, edges: Edges, cycle: int, register: int, value: int, is_heard: bool) -> None:
    play_until(sound, edges, cycle, is_heard)
    if register == VOLUME:
        high = 1  # the output rests above ground, so a change of volume alone is heard
        for number in range(4):
            high += sound.voices[number].output
        _step(sound, edges, cycle, high * (value - sound.volume))
        sound.volume = value
    else:
        sound.voices[(register - FIRST_VOICE) & 3].register = value


@inline
def finish_frame(sound: Sound, cycles: int, is_heard: bool) -> None:
    """The voices may have played a few cycles more than the frame has. Those belong to the next."""
    position = sound.phase + cycles * sound.cycle_length
    count = min(max(position >> _FRACTION, 0), MOST_SAMPLES - 4)
    level, low_passed, offset = sound.level, sound.low_passed, sound.offset
    for sample in range(count * is_heard):
        level += wide(sound.steps[sample]) * _GAIN
        sound.steps[sample] = 0
        low_passed = level * _LOW_PASS + low_passed * (4096 - _LOW_PASS) >> 12
        offset = low_passed * _HIGH_PASS + offset * (4096 - _HIGH_PASS) >> 12
        sound.samples[sample, 0] = sound.samples[sample, 1] = (low_passed - offset) // _UNIT
    for sample in range(4):
        sound.steps[sample] = sound.steps[count + sample]
        sound.steps[count + sample] = 0
    sound.level, sound.low_passed, sound.offset = level, low_passed, offset
    sound.sample_count = count
    sound.phase = position & (1 << _FRACTION) - 1
    sound.cycle -= cycles
