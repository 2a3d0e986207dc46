"""A game's own code on the screen is no picture that anybody drew."""

import pytest

from retrorun.replay.compare.judgement import Verdict
from retrorun.replay.compare.reel import PlayedReel
from tests.retrorun.replay.games import judged

# The characters are read from the program's first bytes, for so many frames.
SHOWS_ITS_CODE = """sei | {first} | ldx #0
    fill: txa | and #15 | sta $1e00,x | lda #0 | sta $9600,x | inx | bne fill | lda #$fc | sta $9005 | ldy #{frames}
    sync: lda $9004 | beq sync
    top: lda $9004 | bne top | dey | bne sync
    lda #$f0 | sta $9005 | lda #{colours} | sta $900f | done: jmp done"""


@pytest.mark.parametrize(
    ("frames", "colours", "verdict"), [(6, 27, Verdict.TIMING), (6, 26, Verdict.CHANGED), (45, 27, Verdict.CHANGED)]
)
def test_code_that_shows_as_a_game_starts_is_left_out_if_it_is_soon_gone(frames, colours, verdict, tmp_path):
    old = SHOWS_ITS_CODE.format(first="clc", frames=frames, colours=27)
    new = SHOWS_ITS_CODE.format(first="sec", frames=frames, colours=colours)
    judgement = judged("vic20", tmp_path, old, new, "wait 80")
    assert judgement.verdict is verdict, judgement.changes
    assert bool(judgement.timing.rubbish) == (verdict is Verdict.TIMING)


def test_but_a_checkpoint_there_is_compared(tmp_path):
    old, new = (SHOWS_ITS_CODE.format(first=first, frames=20, colours=27) for first in ("clc", "sec"))
    assert judged("vic20", tmp_path, old, new, "wait 15; check early; wait 60").verdict is Verdict.CHANGED


@pytest.mark.parametrize(("frames", "verdict"), [(700, Verdict.TIMING), (400, Verdict.CHANGED)])
def test_bytes_are_code_even_if_the_replay_runs_them_only_much_later(frames, verdict, tmp_path):
    stores = " | ".join(f"lda #{number} | sta {number}" for number in range(80, 110))
    late = "jmp start | late: {} | " + stores + " | stay: jmp stay | start: nop"
    pause = """ldy #250 | pause: jsr frame | jsr frame | dey | bne pause | jmp late
        frame: lda $9004 | beq frame | * lda $9004 | bne - | rts"""
    source = SHOWS_ITS_CODE.format(first=late, frames=6, colours=27).replace("done: jmp done", pause)
    assert judged("vic20", tmp_path, source.format("clc"), source.format("sec"), f"wait {frames}").verdict is verdict


def test_pictures_do_not_pile_up_once_the_builds_have_been_played_to_their_ends_for_their_code(tmp_path, monkeypatch):
    held, keep = [], PlayedReel._keep
    monkeypatch.setattr(PlayedReel, "_keep", lambda reel, game: (held.append(len(reel._pictures)), keep(reel, game)))
    blinks = """blink: lda $9004 | beq blink | * lda $9004 | bne -
        inc $fb | lda $fb | and #{} | ora #24 | sta $900f | jmp blink"""
    source = SHOWS_ITS_CODE.format(first="nop", frames=6, colours=27).replace("done: jmp done", blinks)
    old, new = source.format(4), source.format(2)
    assert judged("vic20", tmp_path, old, new, "wait 600").verdict is Verdict.CHANGED
    assert len(held) > 1000 and max(held) < 100
