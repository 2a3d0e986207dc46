"""One late instruction among many that keep time. Each frame is a digit: how often the instruction ran."""

import numpy as np
import pytest

from retrorun.replay.compare.beat import Beat

HANDLER = ["1" * 32] * 300
RAGGED = "01010010001010010100010101001001"
SLOW = "110" * 10 + "11"


def counts(instructions):
    return np.array([[0, *map(int, each)] for each in instructions]).cumsum(axis=1).T.copy()


def stretches_until_lost(kept, free):
    beat = Beat()
    for count in range(1, 20):
        beat.add(np.arange(len(HANDLER) + 1), counts([*HANDLER, kept]), counts([*HANDLER, free]))
        if beat.is_lost:
            return count
    return None


@pytest.mark.parametrize(
    ("kept", "free", "stretches"),
    [
        ("1" * 32, "1" * 20 + "0" + "1" * 11, 3),
        ("10" * 16, "10" * 8 + "100" * 2 + "10" * 5, 3),
        (RAGGED, "01010010001010010100010010010010", 6),
        (RAGGED, RAGGED, None),
    ],
    ids=["every frame", "every other frame", "ragged", "ragged and no later"],
)
def test_a_ragged_beat_needs_longer_to_be_lost(kept, free, stretches):
    assert stretches_until_lost(kept, free) == stretches


@pytest.mark.parametrize(
    ("others", "is_lost"),
    [("1" * 32, False), ("1" * 8 + "0" * 24, False), (SLOW, True)],
    ids=["keep time", "stop, as in another game", "are late too"],
)
def test_a_few_late_instructions_lose_the_beat_at_once_only_with_the_others(others, is_lost):
    beat = Beat()
    beat.add(np.arange(304), counts(["1" * 32] * 304), counts([others] * 300 + [SLOW] * 4))
    assert beat.is_lost == is_lost
