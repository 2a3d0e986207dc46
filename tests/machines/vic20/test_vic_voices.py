"""The VIC's voices alone, run as Python, against a model that goes cycle by cycle."""

import math
import random

import numpy as np
import pytest

from machines.common.edges import Edges
from machines.common.record import mirror, power_on
from machines.vic20 import vic_sound

EDGES = mirror(power_on(Edges))

SAMPLE = 1 << 32


def modelled(number, writes, cycles):
    """The cycles in which a voice's output changes. `writes` has its register's new values, by cycle."""
    register = count = shifter = output = 0
    feedback, was_high, changes = 0xFFFF, 1, []
    for cycle in range(cycles):
        register = writes.get(cycle, register)
        if count == 0:
            count, enabled = (~register & 127 or 128) << 4 - number, register >> 7
            if number < 3 or (feedback & 1 and not was_high):
                shifter = shifter << 1 & 0xFF | (enabled and not shifter >> 7)
            was_high, taps = feedback & 1, (feedback & 0b1101_0000_0000_1000).bit_count()
            feedback = feedback << 1 & 0xFFFF | (not enabled or taps % 2)
            if (level := shifter & 1 & (enabled or number < 3)) != output:
                changes.append((cycle, level - output))
                output = level
        count -= 1
    return changes


@pytest.mark.parametrize("number", range(4))
def test_a_voice_follows_its_shift_register_as_it_is_switched_on_and_off(number, monkeypatch):
    chance, sound, changes = random.Random(number), mirror(power_on(vic_sound.Sound)), []
    monkeypatch.setattr(vic_sound, "_step", lambda _, edges, cycle, change: changes.append((cycle, change)))
    sound.volume = 1
    values = (0xFE, 0xFE, 0xFD, 0xF8, 0x7E, 0x7C)
    writes = {cycle: chance.choice(values) for cycle in sorted(chance.sample(range(30_000), 150))}
    for cycle, value in writes.items():
        vic_sound.write_register(sound, EDGES, cycle, vic_sound.FIRST_VOICE + number, value, True)
    vic_sound.play_until(sound, EDGES, 30_000, True)
    assert changes == modelled(number, writes, 30_000) and len(changes) > 50


def heard(writes, frames=2, samples=400):
    """With four cycles to a sample."""
    sound, wave = mirror(power_on(vic_sound.Sound)), []
    sound.cycle_length = SAMPLE // 4
    for cycle, register, value in writes:
        vic_sound.write_register(sound, EDGES, cycle, register, value, True)
    for _ in range(frames):
        vic_sound.play_until(sound, EDGES, max(sound.cycle, 4 * samples), True)
        vic_sound.finish_frame(sound, 4 * samples, True)
        wave += sound.samples[: sound.sample_count, 0].tolist()
    return np.array(wave)


def test_a_step_passes_through_filters_of_1_6_khz_and_159_hz():
    low = offset = 0
    wanted = []
    for _ in range(800):
        low += (1 - low) / (1 + 48_000 / (2 * math.pi * 1590))
        offset += (low - offset) * (1 - math.exp(-2 * math.pi * 159 / 48_000))
        wanted.append(low - offset)
    wave = heard([(0, vic_sound.VOLUME, 15)])
    assert np.abs(wave / wave.max() - np.array(wanted) / max(wanted)).max() < 0.005


@pytest.mark.parametrize("sample", [10, 399, 401])
def test_a_step_between_samples_is_shared_between_them_even_across_frames(sample):
    early, between, late = (heard([(4 * sample + cycle, vic_sound.VOLUME, 15)]) for cycle in (0, 1, 4))
    assert np.flatnonzero(early)[0] == sample and np.abs(0.75 * early + 0.25 * late - between).max() <= 1


def test_the_volume_scales_the_voices_that_are_high_and_a_resting_level():
    alone = heard([(8, vic_sound.VOLUME, 15)])
    with_voice = heard([(0, vic_sound.FIRST_VOICE, 0x80), (8, vic_sound.VOLUME, 5)])
    assert np.abs(with_voice - alone * 2 / 3).max() <= 2
