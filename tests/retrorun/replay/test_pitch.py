"""A beeper's swings, in cycles of a frame that has 69,888."""

import numpy as np
import pytest

from retrorun.replay.compare.changes import Heard, SoundChange
from retrorun.replay.compare.pitch import other_pitches
from retrorun.replay.wording.changes import _sound

TONE, BREAKS = [380, 280], [31000, 60000]


def differences(new, old):
    times = (np.cumsum([0, *swings]) / 69888 for swings in (new, old))
    return list(other_pitches(*times, np.arange(len(new) + 1, dtype=np.uint32) & 1))


@pytest.mark.parametrize("periods", [-1, 1])
def test_breaks_in_a_tone_may_come_a_period_sooner_or_later(periods):
    old = TONE * 9 + BREAKS + TONE * 9
    assert not differences(TONE * (9 + periods) + BREAKS + TONE * (9 - periods), old)


@pytest.mark.parametrize(
    "new",
    [TONE * 10 + [20000, 50000] + TONE * 8, TONE * 10 + BREAKS + [420, 310] * 8, [600, 60] * 9 + BREAKS + TONE * 9],
    ids=["other breaks", "a lower tone after them", "another duty cycle"],
)
def test_but_nothing_else_may_differ(new):
    assert differences(new, TONE * 9 + BREAKS + TONE * 9)


def test_a_tone_of_the_same_pitch_is_not_said_to_be_no_semitones_higher():
    ((_, _, semitones),) = differences([600, 60] * 9, TONE * 9)
    change = SoundChange(1, 2, Heard.OTHER_PITCH, ("the beeper",), semitones)
    assert _sound(change) == "the beeper makes a wave of another shape"
