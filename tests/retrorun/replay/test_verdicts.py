"""Real changes never pass and harmless ones do, on both CPUs, with and without a change of timing."""

import random
from dataclasses import replace

import pytest

from retrorun.replay.compare import changes as found
from retrorun.replay.compare.findings import Luck
from retrorun.replay.compare.judgement import Verdict
from retrorun.replay.outcome import Outcome
from retrorun.replay.testing import Job
from retrorun.replay.wording.changes import locate
from retrorun.reports.runs import commands
from retrorun.session.chance import decode_chance
from tests.retrorun.replay.games import NEXT, VIC20, Game, judged, judged_games, write_program

pytestmark = pytest.mark.parametrize("machine", ["vic20", "next"])

TIMINGS = {
    "none": lambda chance: {},
    "cycles": lambda chance: {"work": chance.randint(2, 6), "padding": chance.randint(1, 9)},
    "frames": lambda chance: {"loading": chance.randint(20, 120), "work": chance.randint(1, 6)},
}
CHANGES = {
    "an object is not drawn": lambda game, chance: {"ink": 0},
    "it has another colour": lambda game, chance: {"ink": 5},
    "it has another speed": lambda game, chance: {"speed": game.speed + 1},
    "a flash is gone": lambda game, chance: {"flash": 0},
    "it has another colour too": lambda game, chance: {"flash": 6},
    "it is longer": lambda game, chance: {"flash_frames": game.flash_frames + chance.randint(3, 9)},
    "a note is another": lambda game, chance: {"note": game.note + 1},
    "it is longer too": lambda game, chance: {"note_frames": game.note_frames + chance.randint(3, 6)},
    "a tone is a semitone or more higher": lambda game, chance: {"swing": int(game.swing / chance.uniform(1.12, 4))},
    "a scene is another": lambda game, chance: {"scene": 3},
    "it lasts much longer": lambda game, chance: {"scene_frames": game.scene_frames + 45},
}


def any_game(chance):
    return Game(
        scene_frames=chance.choice([1, 2, 3, 5, 12, 40]),
        scene_pace=chance.choice([0, 1, 3, 255]),
        speed=chance.choice([1, 2, 3, 7, 13, 31]),
        flash_frames=chance.choice([1, 1, 2, 3, 6]),
        note_frames=chance.randint(1, 8),
        swing=chance.randint(30, 120),
        swings=chance.choice([6, 12, 24]),
    )


def said(judgement):
    return [locate(change, judgement.new) for change in judgement.changes]


@pytest.mark.parametrize("timing", TIMINGS)
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_never_passes(machine, timing, change, tmp_path):
    chance = random.Random(f"{machine} {timing} {change}")
    old = any_game(chance)
    new = replace(old, **TIMINGS[timing](chance), **CHANGES[change](old, chance))
    anchored = timing == "frames" or chance.random() < 0.5
    assert judged_games(machine, tmp_path, old, new, anchored=anchored).verdict is Verdict.CHANGED, (old, new)


@pytest.mark.parametrize("timing", TIMINGS)
@pytest.mark.parametrize("seed", range(4))
def test_a_change_of_timing_passes(machine, timing, seed, tmp_path):
    chance = random.Random(f"{machine} {timing} {seed}")
    old = any_game(chance)
    new = replace(old, **TIMINGS[timing](chance))
    judgement = judged_games(machine, tmp_path, old, new, anchored=timing == "frames" or seed % 2 == 0)
    assert not judgement.changes, (old, new, said(judgement))
    assert timing == "cycles" or judgement.verdict is (Verdict.SAME if timing == "none" else Verdict.TIMING)


@pytest.mark.parametrize("timing", ["none", "cycles"])
@pytest.mark.parametrize("change", [{"flash_frames": 2}, {"note_frames": 6}])
def test_what_is_one_frame_longer_is_a_change(machine, timing, change, tmp_path):
    new = Game(**change, **TIMINGS[timing](random.Random(1)))
    assert judged_games(machine, tmp_path, Game(), new).verdict is Verdict.CHANGED


def test_a_scene_that_is_added_to_a_wait_or_taken_from_it_is_a_change(machine, tmp_path):
    shown, hidden = Game(scene=6, scene_frames=2), Game(scene=4, scene_frames=1)  # 4 is black at first
    for old, new in (shown, hidden), (hidden, shown):
        assert judged_games(machine, tmp_path, old, new).verdict is Verdict.CHANGED


# The beam

SPLITS = {
    "vic20": """sei | lda #8 | sta $900f
        loop: lda $9004 | bne loop
        wait: lda $9004 | cmp #{line} | bne wait | inc $fb | lda $fb | and #{every} | bne loop | {delay}
        lda #10 | sta $900f | ldx #{long} | * dex | bne - | lda #8 | sta $900f | jmp loop""",
    "next": """nextreg 7,0 / xor a / out (254),a / ei
        loop: halt / ld c,{line}
        wait: ld b,16 / pause: djnz pause / dec c / jr nz,wait / inc e / ld a,e / and {every} / jr nz,loop / {delay}
        ld a,2 / out (254),a / ld b,{long} / red: djnz red / xor a / out (254),a / jr loop""",
}


def split(machine, line=40, every=0, delay="nop", long=200):
    return SPLITS[machine].format(line=line, every=every, delay=delay, long=long)


def test_a_bar_that_moves_for_good_is_a_change_though_each_pixel_is_explained(machine, tmp_path):
    (change, *_) = judged(machine, tmp_path, split(machine), split(machine, line=43), "wait 60").changes
    assert isinstance(change, found.PictureChange) and change.is_lasting


def test_a_bar_that_is_caught_elsewhere_now_and_then_is_timing(machine, tmp_path):
    judgement = judged(machine, tmp_path, split(machine, every=15), split(machine, line=43, every=15), "wait 70")
    assert judgement.verdict is Verdict.TIMING and judgement.timing.pictures == 4, said(judgement)


def test_flicker_that_has_become_common_is_a_change(machine, tmp_path):
    unseen, seen = (split(machine, line=line, every=1, long=20) for line in (2, 50))
    (change,) = judged(machine, tmp_path, unseen, seen, "wait 61").changes[:1]
    assert isinstance(change, found.Flicker)


def test_a_flash_of_a_few_cycles_is_a_change(machine, tmp_path):
    flash = split(machine, every=15, long=12)
    none = flash.replace("lda #10", "lda #8").replace("ld a,2 ", "ld a,0 ")
    for old, new in (flash, none), (none, flash):
        assert judged(machine, tmp_path, old, new, "wait 40").verdict is Verdict.CHANGED


# Loops that run free, chance and noise

FREE = {
    "vic20": """sei | lda #0 | sta passes | lda #8 | sta $900f | {start}
        loop: inc passes | jsr work | lda $9111 | and #32 | bne loop
        lda passes | and #7 | ora #8 | sta $900f | done: jmp done
        work: ldx #{turns} | * dey | bne - | dex | bne - | {extra} | rts
        passes: .byte 0""",
    "next": """nextreg 7,0 / {start}
        loop: ld hl,passes / inc (hl) / call work / in a,(31) / and 16 / jr z,loop
        ld a,(passes) / and 7 / out (254),a / end: jr end
        work: ld c,{turns} / turn: djnz turn / dec c / jr nz,turn / {extra} / ret
        passes: db 0""",
}
PRESS = "wait 303; hold fire; wait 20"


def free(machine, turns=1, nops=0, start="nop"):
    extra = (" | " if machine == "vic20" else " / ").join(["nop"] * (nops + 1))
    return FREE[machine].format(turns=turns, extra=extra, start=start)


def test_a_loop_that_runs_free_is_kept_in_step(machine, tmp_path):
    judgement = judged(machine, tmp_path, free(machine), free(machine, nops=2), PRESS)
    assert judgement.verdict is Verdict.TIMING and judgement.case.slips, said(judgement)


def test_a_loop_that_runs_free_and_got_much_slower_is_a_change(machine, tmp_path):
    shown = {
        "vic20": ("inc passes", "inc passes | inc $900f"),
        "next": ("inc (hl)", "inc (hl) / ld a,(hl) / out (254),a"),
    }
    old, new = (free(machine, nops=nops).replace(*shown[machine]) for nops in (0, 45))
    assert judged(machine, tmp_path, old, new, PRESS).verdict is Verdict.CHANGED


RANDOM = {
    "vic20": """sei | ldx #{delay} | * dex | bne -
        lda {source} | got: sta seed | and #7 | ora #8 | sta shade | sta $900f | done: jmp done
        seed: .byte 0 | shade: .byte 0""",
    "next": """ld b,{delay} / pause: djnz pause
        {source} / got: ld (seed),a / and 7 / ld (shade),a / out (254),a / end: jr end
        seed: db 0 / shade: db 0""",
}
SOURCES = {"vic20": ["$9124", "$9118"], "next": ["ld a,r", "ld bc,$243B / ld a,31 / out (c),a / inc b / in a,(c)"]}


def test_a_later_build_gets_the_same_chance(machine, tmp_path):
    for source in SOURCES[machine]:
        old, new = (RANDOM[machine].format(delay=delay, source=source) for delay in (9, 251))
        judgement = judged(machine, tmp_path, old, new, "wait 9")
        assert judgement.was_given_chance and not judgement.changes, said(judgement)


FLICKER = {
    "vic20": """sei | again: lda $9004 | bne again | * lda $9004 | beq - | ldx #{delay} | * dex | bne -
        lda $9124 | and #{colours} | ora #8 | sta $900f | jmp again""",
    "next": """ei / again: halt / ld b,{delay} / pause: djnz pause
        ld a,r / and {colours} / out (254),a / jr again""",
}


def test_chance_that_the_results_had_no_room_for_comes_from_the_approved_build(machine, tmp_path, monkeypatch):
    monkeypatch.setattr("retrorun.session.chance.MOST_STORED", 20)
    monkeypatch.setattr("retrorun.session.chance.STORED_EACH_FRAME", 0)
    (replay := tmp_path / "a.replay").write_text("retrorun 1\nwait 90\n")

    def tested(delay, colours, **how):
        game = write_program(machine, tmp_path / "game", FLICKER[machine].format(delay=delay, colours=colours))
        return Job(replay, game=str(game), **how)()[0]

    tested(9, 7, update=True)
    assert not decode_chance((tmp_path / "a.expected/chance.bin").read_bytes()).is_whole
    assert tested(9, 7).verdict is Verdict.SAME
    assert tested(12, 7).status == "passed" and not tested(12, 7).judgement.case.slips
    assert tested(12, 3).verdict is Verdict.CHANGED


def test_a_longer_replay_keeps_more_chance(machine, tmp_path, monkeypatch):
    monkeypatch.setattr("retrorun.session.chance.MOST_STORED", 20)
    (replay := tmp_path / "a.replay").write_text("retrorun 1\nwait 90\n")
    game = write_program(machine, tmp_path / "game", FLICKER[machine].format(delay=9, colours=7))
    Job(replay, game=str(game), update=True)()
    chance = decode_chance((tmp_path / "a.expected/chance.bin").read_bytes())
    assert chance.is_whole and max(map(len, chance.values.values())) > 4 * 80


def test_a_new_source_of_chance_is_named_with_a_line_that_pins_it(machine, tmp_path):
    new, old = (RANDOM[machine].format(delay=9, source=source) for source in SOURCES[machine])
    fork = judged(machine, tmp_path, old, new, "wait 9").cause.fork
    assert fork.luck is Luck.CHANCE and fork.line.startswith("poke cpu.a ")
    assert judged(machine, tmp_path, old, new, f"{fork.line}; wait 9").verdict is not Verdict.CHANGED


NOISY = {
    "vic20": """sei | ldy #0 | jmp first | .advance ^+{padding}
        first: lda $9004 | bne first | * lda $9004 | beq -
        tya | clc | adc {step} | and #31 | tay | jsr noise | and #7 | ora #8 | sta $900f | lda #{ink} | sta $9600
        lda #160 | sta $1e00 | jmp first | .advance $1060 | noise: lda $1010,y | rts""",
    "next": """ld hl,$8000 / ei / jp first / ds {padding}
        first: halt / ld a,{step} / add a,l / and 31 / ld l,a / call noise / and 7 / out (254),a / ld a,{ink}*8
        ld ($5800),a / jr first / ds 9 / noise: ld a,(hl) / ret""",
}


def test_a_game_that_reads_its_code_as_noise_by_chance_is_given_the_old_code(machine, tmp_path):
    step = "$9124" if machine == "vic20" else "r"
    old, moved, changed = (NOISY[machine].format(padding=n, ink=ink, step=step) for n, ink in ((1, 2), (4, 2), (4, 3)))
    judgement = judged(machine, tmp_path, old, moved, "wait 60")
    assert judgement.verdict is Verdict.TIMING and judgement.timing.noise, said(judgement)
    judgement = judged(machine, tmp_path, old, changed, "wait 60")
    assert judgement.changes[0].pixels in (64, 128)
    assert not commands.accept(Outcome("a", "failed", judgement))  # results could not play it again


def test_noise_that_an_edit_has_left_alone_is_not_said_to_be_given_back(machine, tmp_path):
    step = "$9124" if machine == "vic20" else "r"
    source = NOISY[machine].format(padding=1, ink=2, step=step)
    builds = (source.replace("| rts", f"| eor #{n} | rts").replace("/ ret", f"/ xor {n} / ret") for n in (2, 3))
    judgement = judged(machine, tmp_path, *builds, "wait 60")
    assert judgement.verdict is Verdict.CHANGED and not judgement.case.noise


def test_code_that_every_play_reads_alike_is_part_of_the_game(machine, tmp_path):
    old, moved = (NOISY[machine].format(padding=n, ink=2, step="#23" if machine == "vic20" else 23) for n in (1, 4))
    fork = judged(machine, tmp_path, old, moved, "wait 60").cause.fork
    assert (fork.luck, fork.by.place, fork.line) == (Luck.OWN_CODE, "noise", None)


def test_an_anchor_that_looks_at_the_screen_comes_at_the_same_time_in_a_comparison(machine, tmp_path):
    source = {"vic20": VIC20, "next": NEXT}[machine]
    old = Game(scene_pace=7, scene_frames=40)
    steps = "wait 6; until stable for 6; wait 100"
    for new, verdict in (replace(old, work=4), Verdict.TIMING), (replace(old, work=4, ink=5), Verdict.CHANGED):
        judgement = judged(machine, tmp_path, *(source.format(**vars(game)) for game in (old, new)), steps)
        assert judgement.verdict is verdict and not judgement.outdated, said(judgement)


# What is said


def test_a_routine_that_got_much_slower_is_named(machine, tmp_path):
    judgement = judged_games(machine, tmp_path, Game(), Game(loading=90))
    assert judgement.verdict is Verdict.TIMING and judgement.timing.slower.routine == "busy"
    assert judgement.timing.slower.new / judgement.timing.slower.old == pytest.approx(90, rel=0.1)


# Tunes

TUNES = {
    "vic20": """sei | lda #15 | sta $900e | ldy #0
        next: lda $9004 | bne next | * lda $9004 | beq - | {delay} | lda tune,y | sta $900c | iny | cpy #24 | bne next
        done: jmp done | tune: .byte {tune}""",
    "next": """ld bc,$FFFD / ld a,7 / out (c),a / ld b,$BF / ld a,62 / out (c),a / ld b,$FF / ld a,8 / out (c),a
        ld b,$BF / ld a,15 / out (c),a / ld b,$FF / xor a / out (c),a / ld b,$BF / ld hl,tune / ld e,24 / ei
        next: halt / {delay} / ld a,(hl) / out (c),a / inc hl / dec e / jr nz,next / end: halt / jr end
        tune: db {tune}""",
}


@pytest.mark.parametrize("seed", range(2))
def test_one_short_note_that_is_put_into_a_quick_tune_is_a_change(machine, seed, tmp_path):
    chance = random.Random(seed)
    notes, held = chance.sample(range(130, 250, 4), 24), chance.randint(8, 16)
    notes[held] = notes[held + 1]
    other = [note - (index == held) for index, note in enumerate(notes)]
    delays = "nop", "nop | nop | nop" if machine == "vic20" else "nop / nop / nop"
    old, new = (
        TUNES[machine].format(delay=delay, tune=",".join(map(str, tune)))
        for delay, tune in zip(delays, (notes, other), strict=True)
    )
    for builds in (old, new), (new, old):
        assert isinstance(judged(machine, tmp_path, *builds, "wait 40").changes[0], found.SoundChange)


def test_a_note_that_is_a_frame_longer_unless_it_is_cut_short_is_a_change(machine, tmp_path):
    delays = "nop", "nop | nop | nop" if machine == "vic20" else "nop / nop / nop"
    tunes = (each * 4 + "200,210,220,210" for each in ("200,210,210,220,220,", "200,200,210,220,220,"))
    old, new = (TUNES[machine].format(delay=delay, tune=tune) for delay, tune in zip(delays, tunes, strict=True))
    (change,) = judged(machine, tmp_path, old, new, "wait 40").changes
    assert change.how is found.Heard.OTHER_LENGTH


def test_a_note_that_begins_in_the_very_first_frames_is_compared(machine, tmp_path):
    source = {
        "vic20": "sei | {} | lda #8 | sta $900e | lda #{} | sta $900b | e: jmp e",
        "next": "{} / ld bc,$FFFD / ld a,8 / out (c),a / ld b,$BF / ld a,{}-190 / out (c),a / e1: jr e1",
    }[machine]
    nops = (" | " if machine == "vic20" else " / ").join(["nop"] * 9)
    old, new = source.format("nop", 200), source.format(nops, 201)
    assert judged(machine, tmp_path, old, new, "wait 60").verdict is Verdict.CHANGED
