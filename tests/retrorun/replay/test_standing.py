import numpy as np
import pytest

from retrorun.replay.compare.scanning import count_at_least
from retrorun.replay.compare.standing import Standing


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
@pytest.mark.parametrize("seed", range(3))
def test_a_pixel_is_as_old_as_it_has_differed_while_one_run_stood_still(kind, seed):
    chance = np.random.default_rng(seed)
    shape, top_bit = chance.integers(20, 90, 2), np.iinfo(kind).bits - 1
    flips = (chance.random((30, 2, *shape)) < 0.15).astype(kind) << top_bit
    film = np.bitwise_xor.accumulate(flips)
    standing, first = Standing(film[0, 0]), 0
    for frame, (ours, theirs) in enumerate(film):
        if frame == 17:
            standing.clear()
            first = frame
        ages = standing.add(ours, theirs)
        assert standing.frames == frame + 1 - first
        for frames in range(1, standing.frames + 2):
            recent = film[max(frame + 1 - frames, first) : frame + 1]
            stands = (recent[:, 0] != recent[:, 1]).all(axis=0) & (recent == recent[0]).all(axis=0).any(axis=0)
            stands &= frames <= standing.frames
            assert np.array_equal(ages >= frames, stands) and count_at_least(ages, frames) == stands.sum()


def test_it_stays_old():
    ours, theirs = np.zeros((2, 2, 70), np.uint8)
    standing, theirs[1, 3] = Standing(ours), 1
    for _ in range(300):
        ages = standing.add(ours, theirs)
    assert ages[1, 3] == ages.sum() == 255
