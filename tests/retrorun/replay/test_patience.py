"""A run that has failed is looked at less closely, but what else changes in it is still listed."""

import numpy as np

from retrorun.replay.compare.patience import Patience
from tests.retrorun.replay.games import judged


def marks(*rows):
    marked = np.zeros((10, 4), bool)
    marked[list(rows), 1] = True
    return marked


def test_it_trusts_only_rows_that_were_explained_and_only_for_a_while():
    patience = Patience(10)
    for step in range(40):
        assert patience.trusts(step, marks(2)) == (step >= 32)
        patience.note(step, marks(2 + step % 2), is_explained=True)
    assert patience.trusts(100, marks(2, 3)) and not patience.trusts(110, marks(2))
    assert not patience.trusts(41, marks(3, 4))
    patience.note(41, marks(3, 4), is_explained=False)
    assert not patience.trusts(42, marks(2))


def test_a_change_of_one_frame_is_listed_beside_one_that_moves_on_and_on(tmp_path):
    source = """sei | lda #8 | sta $900f | ldx #0 | stx $fb | lda #1 | * sta $9600,x | sta $9700,x | inx | bne -
        loop: lda $9004 | bne loop | lda #32 | sta $1e00,x | sta $1fa0
        inc $fb | lda $fb | lsr | lsr | lsr | lsr | tax | lda #{} | sta $1e00,x
        lda $fb | cmp #{} | bne top | lda #{} | sta $1fa0 | top: lda $9004 | beq top | bne loop"""
    for frame in range(150, 158):
        builds = source.format(1, frame, 32), source.format(2, frame, 160)
        moving, brief = judged("vic20", tmp_path, *builds, "wait 200").changes[:3:2]
        assert moving.last == 200 and moving.first < 10
        assert brief.first == brief.last and abs(brief.first - frame) < 5 and brief.pixels == 64
