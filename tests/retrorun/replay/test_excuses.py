"""Each excuse for a difference has a real change that looks like it. None of those may pass."""

import random

import pytest

from retrorun.replay.compare import changes as found
from retrorun.replay.compare.judgement import Verdict
from tests.retrorun.replay.games import Game, judged, judged_games

START = "sei | lda #8 | sta $900f | lda #0 | sta $fb | sta $fc | tax | * sta $9600,x | inc $9600,x | inx | bne -"
SYNC = "sync: lda $9004 | beq sync | top: lda $9004 | bne top | rts"


def kinds(judgement):
    return {getattr(change, "how", type(change)) for change in judgement.changes}


def changed(folder, source, old, new, steps, machine="vic20"):
    return judged(machine, folder, source.format(*old), source.format(*new), steps)


# The leeway of a frame

BOLT = """ei / nextreg $15,1 / ld bc,$303B / xor a / out (c),a / ld b,0 / ld e,0
    pattern: ld a,e / and 15 / cp {0} / ld a,$FC / jr c,ink / ld a,$E3
    ink: out ($5B),a / inc e / djnz pattern / ld e,0
    loop: halt / ds {2} / ld a,e / add a,{1} / ld e,a
    nextreg $34,0 / nextreg $35,a / nextreg $36,100 / nextreg $37,0 / nextreg $38,$80 / jr loop"""


@pytest.mark.parametrize("seed", range(6))
def test_a_moving_thing_may_not_grow_or_shrink_by_a_step(seed, tmp_path):
    chance = random.Random(seed)
    speed, width = chance.randint(1, 4), chance.randint(5, 12)
    other = width + chance.choice([-1, 1]) * chance.randint(1, speed)
    steps = "wait 45; check a; wait 10"
    assert not changed(tmp_path, BOLT, (width, speed, 1), (width, speed, 2), steps, "next").changes
    judgement = changed(tmp_path, BOLT, (width, speed, 1), (other, speed, 2), steps, "next")
    assert kinds(judgement) >= {found.PictureChange, found.WrongCheckpoint}


def test_a_blink_may_not_change_its_rate(tmp_path):
    source = f"""{START} | loop: jsr sync | inc $fb | ldx #160 | lda $fb | cmp #32 | bcc on | cmp #96 | bcs on
        and #{{}} | beq on | ldx #32 | on: stx $1e30 | jmp loop | {SYNC}"""
    assert kinds(changed(tmp_path, source, [1], [2], "wait 160")) == {found.PictureChange}


@pytest.mark.parametrize("frames_a_step", [1, 2, 3])
def test_a_thing_that_the_beam_now_always_misses_has_gone(frames_a_step, tmp_path):
    source = f"""{START} | jsr sync | loop: jsr sync | ldy #{{}} | line: ldx #13 | * dex | bne - | dey | bne line
        ldx $fc | lda #32 | sta $1e58,x | ldy #200 | * dey | bne -
        inc $fb | lda $fb | cmp #{frames_a_step} | bne draw | lda #0 | sta $fb | inx | txa | and #15 | tax | stx $fc
        draw: lda #160 | sta $1e58,x | jmp loop | {SYNC}"""
    assert changed(tmp_path, source, [60], [104], "wait 200").verdict is Verdict.CHANGED


# Waits

WALK = f"""{START} | loop: ldy #{{}} | pause: jsr sync | dey | bne pause
    ldx $fc | lda #32 | sta $1e58,x | inx | stx $fc | lda #160 | sta $1e58,x | cpx #20 | bne loop
    door: lda #10 | sta $900f | done: jmp done | {SYNC}"""


@pytest.mark.parametrize("frames_a_step", [1, 4, 7, 9])
def test_what_moves_during_a_wait_keeps_its_speed(frames_a_step, tmp_path):
    assert kinds(changed(tmp_path, WALK, [8], [frames_a_step], "until label door; wait 30")) == {found.OtherPace}


@pytest.mark.parametrize("machine", ["vic20", "next"])
@pytest.mark.parametrize(
    ("part", "old", "new"), [("flash_frames", 3, 2), ("flash_frames", 1, 2), ("note_frames", 5, 7)]
)
def test_lengths_are_still_compared_after_a_drift(machine, part, old, new, tmp_path):
    judgement = judged_games(machine, tmp_path, Game(**{part: old}), Game(**{part: new}, loading=40))
    assert judgement.timing.drifts and judgement.verdict is Verdict.CHANGED


# Sound

ZAP = """sei | lda #<irq | sta $314 | lda #>irq | sta $315 | lda #15 | sta $900e | lda #0 | sta $fb | cli
    loop: lda $fb | and #31 | cmp #20 | bne loop | ldx #250
    zap: stx $900c | ldy #{} | * dey | bne - | dex | cpx #150 | bne zap | lda #0 | sta $900c
    rest: lda $fb | and #31 | cmp #20 | beq rest | jmp loop | irq: inc $fb | jmp $eb15"""


@pytest.mark.parametrize(("old", "new", "is_heard"), [(40, 120, True), (80, 2, True), (20, 28, True), (40, 41, False)])
def test_a_quick_sweep_keeps_its_pace(old, new, is_heard, tmp_path):
    assert kinds(changed(tmp_path, ZAP, [old], [new], "wait 120")) == ({found.Heard.OTHER_PACE} if is_heard else set())


def test_a_tone_whose_pitch_luck_chooses_is_no_side_effect(tmp_path):
    source = """nextreg 7,0 / ld bc,$243B / ld a,$1F / out (c),a / inc b / ld de,0
        loop: inc e / in a,(c) / cp 100 / jr nz,loop / ds {} / ld a,e / and 56 / ld ($5800),a
        inc d / ld a,d / and 15 / jr nz,rest / ld a,e / and 31 / add a,20 / ld e,a / ld l,12 / xor a
        swing: xor 16 / out (254),a / ld h,e / hold: dec h / jr nz,hold / dec l / jr nz,swing
        rest: in a,(c) / cp 100 / jr z,rest / jp loop"""
    judgement = changed(tmp_path, source, [80], [95], "wait 200", "next")
    assert judgement.verdict is Verdict.TIMING and judgement.timing.steered, judgement.changes


# Chance and noise


def test_chance_that_has_become_steady_is_not_given_back(tmp_path):
    source = """ei / ld c,100 / star: halt / {} / ld a,r / ld l,a / ld h,$59 / ld (hl),56 / ld b,c / turn: djnz turn
        dec c / jr nz,star / end: jr end"""
    assert not changed(tmp_path, source, ["nop"], ["nop / nop"], "wait 110", "next").changes
    assert changed(tmp_path, source, ["nop"], ["xor a / ld r,a"], "wait 110", "next").verdict is Verdict.CHANGED


@pytest.mark.parametrize("more", ["nop", "ld b,c / more: djnz more"])
def test_r_that_was_nearly_steady_by_accident_is_given_back(more, tmp_path):
    source = """ld c,100 / ld hl,$5900 / star: ei / halt / ld a,c / and 1 / ld r,a / nop / nop / {} / ld a,r
        and 7 / rlca / rlca / rlca / ld (hl),a / inc l / dec c / jr nz,star / end: jr end"""
    assert not changed(tmp_path, source, ["ds 12"], [more], "wait 110", "next").changes


def test_a_loop_may_read_chance_thousands_of_times_in_every_frame(tmp_path):
    source = """nextreg 7,3 / ld hl,$5800 / ld e,0 / ei / frame: halt / ld bc,8011
        loop: {} / ld a,r / add a,e / ld e,a / dec bc / ld a,b / or c / jr nz,loop
        ld (hl),e / inc l / jr frame"""
    assert not changed(tmp_path, source, ["nop / nop"], ["ld d,0"], "wait 40", "next").changes
    assert changed(tmp_path, source, ["nop / nop"], ["nop / inc e"], "wait 40", "next").verdict is Verdict.CHANGED


def test_a_look_at_the_beam_to_see_if_there_is_time_is_no_chance(tmp_path):
    source = f"""{START} | loop: jsr sync | ldy #{{}} | line: ldx #13 | * dex | bne - | dey | bne line
        ldx $9004 | cpx #100 | lda #32 | bcs late | lda #160 | late: sta $1e30 | jmp loop | {SYNC}"""
    assert not changed(tmp_path, source, [100], [104], "wait 100").changes
    assert changed(tmp_path, source, [100], [250], "wait 100").verdict is Verdict.CHANGED


def test_a_table_that_is_made_over_spent_code_is_no_noise(tmp_path):
    source = f"""{START} | jsr init | ldx #15 | fill: txa | and #{{}} | sta init,x | dex | bpl fill
        loop: jsr sync | lda $9124 | and #15 | tax | lda init,x | ldy $fb | sta $9600,y | lda #160 | sta $1e00,y
        inc $fb | jmp loop | init: lda #1 | sta 2 | lda #2 | sta 3 | lda #3 | sta 4 | lda #4 | sta 5 | rts | {SYNC}"""
    assert changed(tmp_path, source, [7], [1], "wait 200").verdict is Verdict.CHANGED


@pytest.mark.parametrize("frames", [10, 60, 200])
def test_a_title_that_stirs_a_seed_and_shows_it_at_once_may_be_slower(frames, tmp_path):
    source = f"""{START} | title: inc $fb | {{}} | lda $9111 | and #32 | bne title
        ldx $fb | lda #160 | sta $1e00,x | done: jmp done"""
    judgement = changed(tmp_path, source, ["nop"], ["nop | nop"], f"wait {frames}; hold fire; wait 100")
    assert judgement.verdict is Verdict.TIMING and judgement.timing.steered, judgement.changes


@pytest.mark.parametrize("flipped", [0, 4])
def test_a_sound_that_moves_at_first_and_changes_later_is_not_said_to_be_the_same(flipped, tmp_path):
    source = f"""{START} | lda #200 | sta $900b | loop: jsr sync | ldx #{{}} | * dex | bne -
        inc $fb | bne note | inc $fc | note: lda $fb | and #8 | ldx $fc | cpx #2 | bcc play | eor #{{}}
        play: sta $900e | jmp loop | {SYNC}"""
    judgement = changed(tmp_path, source, (1, 0), (9, flipped), "wait 600")
    assert (judgement.verdict is Verdict.TIMING) == bool(judgement.timing.sounds) == (flipped == 0)
