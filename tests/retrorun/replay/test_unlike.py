import numpy as np
import pytest

from retrorun.replay.compare.unlike import Unlikeness


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.uint32])
@pytest.mark.parametrize("seed", range(3))
def test_it_marks_the_pixels_that_no_other_picture_has(kind, seed):
    chance = np.random.default_rng(seed)
    shape, bits = chance.integers(20, 70, 2), np.iinfo(kind).bits
    ours = chance.integers(0, 1 << bits, shape, kind)
    others = [ours ^ (chance.random(shape) < 0.3).astype(kind) << chance.integers(0, bits, shape, kind) for _ in "abc"]
    first = Unlikeness.of(ours, others[0])
    unlike = first.copy()
    for other in others[1:]:
        unlike.narrow(ours, other)
    wanted = (ours != others).all(axis=0)
    assert np.array_equal(unlike.marks, wanted) and np.array_equal(unlike.rows, wanted.any(axis=1))
    assert np.array_equal(first.marks, ours != others[0])
