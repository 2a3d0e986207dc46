"""A rebuild that only loses a race passes. What its timing does by itself still fails, however many races there are."""

import random

import numpy as np
import pytest

from machines.common.probe.slips import furthest
from retrorun.replay.compare import changes as found
from retrorun.replay.compare.judgement import Verdict
from retrorun.replay.compare.steering import Steered
from tests.retrorun.replay.games import judged

# It stirs a seed while it waits for the beam, then does a little work and must be in time for a later line. In every
# 16th frame that work is longer. Then it draws a coloured bar, shows the seed in a cell, and once plays a tone.
RACY = {
    "vic20": """sei | lda #8 | sta $900f | sta $900e | lda #160 | sta $1e00 | lda #0 | sta seed | sta frames
        loop: inc seed | lda $9004 | cmp #20 | bne loop
        ldx #1 | inc frames | lda frames | and #15 | bne work | ldx #{heavy}
        work: dex | bne work
        meet: lda $9004 | cmp #22 | bne meet
        ldx #1 | lda frames | cmp #60 | bcc before | ldx #{bar}
        before: dex | bne before | lda #8+{colour} | sta $900f | ldx #100
        red: dex | bne red | lda #8 | sta $900f
        jsr show | ldy frames | cpy #90 | bne loop | ldy #12 | lda #8
        swing: eor #7 | sta $900e | ldx #{swing}
        hold: dex | bne hold | dey | bne swing | jmp loop
        show: {extra} | {call} paint | rts
        paint: lda seed | and #7 | sta $9600 | rts
        seed: .byte 0
        frames: .byte 0""",
    "next": """nextreg 7,0 / xor a / out (254),a / ld bc,$243B / ld a,$1F / out (c),a / inc b / ld de,0
        loop: inc e / in a,(c) / cp 100 / jr nz,loop
        ld h,1 / inc d / ld a,d / and 15 / jr nz,work / ld h,{heavy}
        work: dec h / jr nz,work
        meet: in a,(c) / cp 105 / jr nz,meet
        ld h,1 / ld a,d / cp 60 / jr c,before / ld h,{bar}
        before: dec h / jr nz,before / ld a,{colour} / out (254),a / ld h,100
        red: dec h / jr nz,red / xor a / out (254),a
        call show / ld a,d / cp 90 / jr nz,loop / ld l,12 / xor a
        swing: xor 16 / out (254),a / ld h,{swing}
        hold: dec h / jr nz,hold / dec l / jr nz,swing / jr loop
        show: {extra} / {call} paint / ret
        paint: ld a,e / and 56 / ld ($5800),a / ret""",
}
CALLS = {"vic20": ("jsr", "jmp", " | "), "next": ("call", "jp", " / ")}


@pytest.fixture(params=RACY)
def machine(request):
    return request.param


def racy(machine, *, tail_call=False, nops=0, heavy=55, bar=1, colour=0, swing=40):
    *calls, between = CALLS[machine]
    extra = between.join(["nop"] * (nops + 1))
    return RACY[machine].format(call=calls[tail_call], extra=extra, heavy=heavy, bar=bar, colour=colour, swing=swing)


def judged_racy(machine, folder, colour=0, **changes):
    return judged(machine, folder, racy(machine, colour=colour), racy(machine, colour=colour, **changes), "wait 200")


@pytest.mark.parametrize("seed", range(3))
def test_a_rebuild_that_only_stirs_the_seed_otherwise_passes(machine, seed, tmp_path):
    chance = random.Random(seed)
    judgement = judged_racy(machine, tmp_path, tail_call=not seed, nops=chance.randint(3, 9) * bool(seed))
    assert judgement.verdict is Verdict.TIMING and judgement.timing.steered, judgement.changes


def test_work_that_no_longer_fits_in_every_16th_frame_fails(machine, tmp_path):
    assert judged_racy(machine, tmp_path, tail_call=True, heavy=90).verdict is Verdict.CHANGED


def test_a_bar_that_moves_long_after_the_first_lost_race_fails(machine, tmp_path):
    judgement = judged_racy(machine, tmp_path, colour=2, tail_call=True, bar=25)
    assert any(isinstance(change, found.PictureChange) and change.is_lasting for change in judgement.changes)
    assert judgement.first_change > 30


def test_a_tone_that_changes_long_after_it_fails(machine, tmp_path):
    judgement = judged_racy(machine, tmp_path, tail_call=True, swing=30)
    assert any(getattr(change, "how", None) is found.Heard.OTHER_PITCH for change in judgement.changes)


# An interrupt shows a counter that the main loop keeps changing, so it matters which instruction it comes before.
SAMPLED = {
    "vic20": """sei | lda #<handler | sta $314 | lda #>handler | sta $315 | lda #0 | sta count | cli
        loop: {body} | jmp loop
        handler: lda count | and #7 | ora #8 | sta $900f | jmp $eb15
        bump: inc count | rts
        count: .byte 0""",
    "next": """nextreg 7,0 / ld hl,$FD00 / ld de,$FD01 / ld bc,256 / ld (hl),$FC / ldir / ld a,$C3 / ld ($FCFC),a
        ld hl,handler / ld ($FCFD),hl / ld a,$FD / ld i,a / im 2 / ld e,0 / ei
        loop: {body} / jp loop
        handler: push af / ld a,e / and 7 / out (254),a / pop af / ei / ret
        bump: inc e / ret""",
}
PIECES = {
    "vic20": (["inc count", "jsr bump", "inx", "ldy #90 | * dey | bne -", "lda $9111"], ["nop", "clv", "bit 2"]),
    "next": (["inc e", "call bump", "inc d", "ld b,90 / pause{}: djnz pause{}", "in a,(31)"], ["nop", "scf", "ld c,c"]),
}


@pytest.mark.parametrize("seed", range(4))
def test_each_interrupt_comes_before_the_same_instruction_whatever_is_put_in_or_left_out(machine, seed, tmp_path):
    chance, (work, idle), between = random.Random(seed), PIECES[machine], CALLS[machine][2]
    old = [piece.format(n, n) for n, piece in enumerate(chance.sample(work * 8, 8 * len(work)))]
    new = list(old)
    for body in old, new, new:
        body.insert(chance.randrange(len(body)), chance.choice(idle))
    sources = (SAMPLED[machine].format(body=between.join(body)) for body in (old, new))
    judgement = judged(machine, tmp_path, *sources, "wait 100")
    assert judgement.verdict is Verdict.TIMING and judgement.timing.steered, judgement.changes


# A still title, which ends after so many passes of a loop or when fire is pressed. A while later it shows the passes.
TITLE = {
    "vic20": """sei | lda #8 | sta $900f | sta $900e | ldx #0 | ldy #0 | lda #{length} | sta $fb
        poll: {extra} | lda $9111 | and #32 | beq start | inx | bne poll | iny | cpy $fb | bne poll
        start: lda #{colour} | sta $900f | lda #200 | sta $900b | stx $fc | ldx #100
        pause: dey | bne pause | dex | bne pause | lda $fc | sta $1e00 | done: jmp done""",
    "next": """nextreg 7,0 / xor a / out (254),a / ld a,8 / ld ($5900),a / ld hl,0
        poll: {extra} / in a,(31) / and 16 / jr nz,start / inc hl / ld a,h / cp {length} / jr nz,poll
        start: ld a,{colour}+8 / out (254),a / ld c,100
        pause: djnz pause / dec c / jr nz,pause / ld ($5800),hl / end: jr end""",
}


def judged_titles(machine, folder, steps, colour=10):
    between = CALLS[machine][2]
    extras = (between.join(["nop"] * nops) for nops in (8, 10))
    return judged(machine, folder, *(TITLE[machine].format(extra=e, length=250, colour=colour) for e in extras), steps)


def test_a_loop_that_only_waits_for_a_key_may_be_much_slower(machine, tmp_path):
    judgement = judged_titles(machine, tmp_path, "wait 70; hold fire; wait 30")
    assert judgement.verdict is Verdict.TIMING and judgement.timing.steered, judgement.changes


@pytest.mark.parametrize("colour", [10, 8], ids=["seen", "only heard"])
def test_but_not_if_its_passes_time_something(machine, colour, tmp_path):
    judgement = judged_titles(machine, tmp_path, "wait 180", colour)
    assert judgement.verdict is Verdict.CHANGED


# Each has a delay of {turns} turns in every frame, which is short enough to be steered away.
SYNC = "sei | lda #8 | sta $900f | lda #160 | sta $1e00 | loop: lda $9004 | cmp #46 | bne loop | inc $fb"
DELAY, END = "ldx #{turns} | * dex | bne -", "w: lda $9004 | cmp #100 | bne w | jmp loop"
EVERY_TIME = {
    "it hangs": f"{SYNC} | {DELAY} | lda $9004 | cmp #47 | hang: bcs hang | lda $fb | lsr | lsr | sta $9600 | {END}",
    "it takes the other branch": f"{SYNC} | {DELAY} | lda $9004 | cmp #47 | lda #1 | adc #0 | sta $9600 | {END}",
    "it plays another note": (
        f"{SYNC} | lda #8 | sta $900e | {DELAY} | lda $9004 | cmp #47 | lda #200 | adc #0 | sta $900b | {END}"
    ),
    "a bar of changing colours moves": (
        f"{SYNC} | {DELAY} | lda $fb | ora #8 | and #15 | sta $900f | ldx #100 | * dex | bne - "
        f"| lda #8 | sta $900f | {END}"
    ),
    "the beam catches a moving thing half drawn": (
        f"{SYNC} | lda #32 | sta $1e2c,y | {DELAY} | lda $fb | and #15 | tay | lda #160 | sta $1e2c,y "
        f"| lda #1 | sta $962c,y | {END}"
    ),
}


@pytest.mark.parametrize("fault", EVERY_TIME)
def test_what_goes_wrong_in_every_frame_is_no_lost_race(fault, tmp_path):
    old, new = (EVERY_TIME[fault].format(turns=turns) for turns in (1, 40))
    assert judged("vic20", tmp_path, old, new, "wait 200").verdict is Verdict.CHANGED


def test_a_handler_that_keeps_its_beat_does_not_hide_dropped_frames(tmp_path):
    source = """nextreg 7,0 / ld hl,$FD00 / ld de,$FD01 / ld bc,256 / ld (hl),$FC / ldir / ld a,$C3 / ld ($FCFC),a
        ld hl,handler / ld ($FCFD),hl / ld a,$FD / ld i,a / im 2 / ei / ld bc,$243B / ld a,$1F / out (c),a / inc b
        loop: in a,(c) / cp 100 / jr nz,loop / ld h,1 / inc d / ld a,d / and 15 / jr nz,work / ld h,{}
        work: dec h / jr nz,work
        meet: in a,(c) / cp 105 / jr nz,meet / ld h,$58 / ld (hl),0 / inc l / ld (hl),16 / jr loop
        handler: ds 300 / ei / ret"""
    assert judged("next", tmp_path, source.format(55), source.format(90), "wait 300").verdict is Verdict.CHANGED


@pytest.mark.parametrize("steps", ["wait 70; check a", "compare checkpoints; wait 120; check a"])
def test_a_bar_that_has_moved_at_a_checkpoint_fails(machine, steps, tmp_path):
    old, new = racy(machine, colour=2), racy(machine, colour=2, bar=25)
    assert judged(machine, tmp_path, old, new, steps).verdict is Verdict.CHANGED


def test_corrections_that_cancel_out_still_count():
    assert furthest(np.array([[10, 200], [500, -230], [900, 30]])) == 200


# It counts frames, and from the 768th on also shows a seed that it stirs while it waits for the beam.
LATE = {
    "vic20": """sei | lda #8 | sta $900f | lda #160 | sta $1e00 | lda #0 | sta $fb | sta $fc | sta $fd
        loop: inc $fd | lda $9004 | cmp #20 | bne loop | inc $fb | bne meet | inc $fc
        meet: lda $9004 | cmp #22 | bne meet | lda $fc | cmp #3 | bcc loop | jsr show | jmp loop
        show: {call} paint | rts
        paint: lda $fd | and #7 | eor #{flip} | sta $9600 | rts""",
    "next": """nextreg 7,0 / xor a / out (254),a / ld bc,$243B / ld a,$1F / out (c),a / inc b / ld hl,0 / ld e,l
        loop: inc e / in a,(c) / cp 100 / jr nz,loop / inc hl
        meet: in a,(c) / cp 105 / jr nz,meet / ld a,h / cp 3 / jr c,loop / call show / jr loop
        show: {call} paint / ret
        paint: ld a,e / and 56 / xor {flip}*8 / ld ($5800),a / ret""",
}


@pytest.mark.parametrize("flip", [0, 4])
def test_a_race_that_is_lost_late_passes_but_a_late_change_is_not_steered_from_power_on(
    machine, flip, tmp_path, monkeypatch
):
    steered, frames = [], Steered.frames
    monkeypatch.setattr(Steered, "frames", lambda take: steered.append(take.trace.frames) or frames(take))
    call, jump, _ = CALLS[machine]
    old, new = LATE[machine].format(call=call, flip=0), LATE[machine].format(call=jump, flip=flip)
    judgement = judged(machine, tmp_path, old, new, "wait 900")
    assert judgement.verdict is (Verdict.CHANGED if flip else Verdict.TIMING), judgement.changes
    assert not steered if flip else steered[0] > 500 and judgement.timing.steered


def test_a_real_change_is_told_from_luck_that_shows_in_the_same_frame(tmp_path):
    """The seed colours a cell, and a table gives the one pixel that is lit in another."""
    source = """sei | lda #8 | sta $900f | lda #$ff | sta $9005 | ldx #0 | stx $fd
        clear: lda #0 | sta $1c00,x | sta $1e00,x | sta $1f00,x | sta $9600,x | sta $9700,x | inx | bne clear
        lda #255 | sta $1c08 | sta $1c09 | sta $1c0a | lda #1 | sta $1e00 | lda #2 | sta $1e80 | ldy #30
        loop: inc $fd | lda $9004 | cmp #20 | bne loop
        meet: lda $9004 | cmp #22 | bne meet | jsr show | dey | bne loop
        lda $fd | and #3 | ora #4 | sta $9600 | lda art | sta $1c10 | lda #1 | sta $9680 | done: jmp done
        show: {} paint | rts
        paint: rts
        art: .byte {}"""
    judgement = judged("vic20", tmp_path, source.format("jsr", 0), source.format("jmp", 16), "wait 60")
    assert judgement.timing.steered and judgement.changes[0].pixels == judgement.changes[-1].pixels == 1
