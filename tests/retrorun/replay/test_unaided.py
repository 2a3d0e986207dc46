"""A run that is judged as it is played gets the judgement that it would get once it had ended."""

import random
from contextlib import closing, nullcontext
from dataclasses import replace

import pytest

import retrorun
from machines import Failure
from retrorun.replay.compare import changes as found
from retrorun.replay.compare.unaided import Unaided
from retrorun.replay.play.case import first_case
from retrorun.replay.play.run import Run
from tests.retrorun.replay.games import NEXT, VIC20, judged, write_program
from tests.retrorun.replay.test_steering import racy
from tests.retrorun.replay.test_verdicts import CHANGES, TIMINGS, any_game

pytestmark = pytest.mark.parametrize("machine", ["vic20", "next"])

LINES = ["check c{}", "mask 0 0 40 200", "unmask", "compare checkpoints", "compare pictures", "compare all"]


@pytest.fixture
def taken_over(monkeypatch):
    """Whether each run that was taken over had ended by the time that it had a judgement."""
    ended, confirm = [], Unaided.confirm
    monkeypatch.setattr(Unaided, "confirm", lambda take, said: (ended.append(take.run.has_ended), confirm(take, said)))
    return ended


@pytest.mark.parametrize("seed", range(6))
def test_it_finds_the_same_whatever_the_replay_asks_on_the_way(machine, seed, tmp_path, taken_over):
    chance = random.Random(f"{machine} {seed}")
    old, timing = any_game(chance), TIMINGS["frames" if seed % 3 == 0 else "cycles"](chance)
    new = replace(old, **timing, **(chance.choice(list(CHANGES.values()))(old, chance) if seed else {}))
    sources = [(VIC20 if machine == "vic20" else NEXT).format(**vars(game)) for game in (old, new)]
    lines = (f"wait {chance.randint(1, 40)}; {chance.choice(LINES).format(number)}" for number in range(14))
    steps = "; ".join(["until label play"] * (seed % 3 == 0) + ["wait 40", *lines, "compare all; wait 30"])
    ours, whole = (judged(machine, tmp_path, *sources, steps, watch=watch) for watch in (None, nullcontext))
    assert len(taken_over) == 1
    for part in "changes", "differing", "timing", "compared", "new":
        assert getattr(ours, part) == getattr(whole, part)


def test_a_crash_long_after_a_lost_race_is_not_steered_away(machine, tmp_path, taken_over):
    """Both builds would crash with another seed than the one that the old build has in that frame."""
    trap = {
        "vic20": "lda frames | cmp #250 | bne safe | lda seed | cmp #{} | beq safe | .byte 2 | safe: lda seed",
        "next": "ld a,d / cp 250 / jr nz,safe / ld a,e / cp {} / jp nz,$1234 / safe: ld a,e",
    }[machine]
    read = trap.split("safe: ")[1]

    def source(seed, tail_call):
        return racy(machine, tail_call=tail_call).replace(f"paint: {read}", f"paint: {trap.format(seed)}")

    seed = seed_in_frame_250(machine, tmp_path, source(0, False))
    builds = source(seed, False), source(seed, True)
    assert judged(machine, tmp_path, *builds, "wait 200").timing.steered
    judgement = judged(machine, tmp_path, *builds, "wait 300")
    assert taken_over == [False, False]
    assert any(isinstance(change, found.Crash) for change in judgement.changes)


def seed_in_frame_250(machine, folder, source):
    with retrorun.open(write_program(machine, folder / "trial", source)) as game:
        with pytest.raises(Failure):
            game.run(300)
        return game.memory["seed" if machine == "vic20" else "cpu.e"]


BLINKS = {
    "vic20": """sei | ldy #50 | loop: lda $9004 | beq loop | * lda $9004 | bne -
        tya | and #7 | ora #8 | sta $900f | dey | bne loop | done: jmp done""",
    "next": "ei / ld b,50 / loop: halt / ld a,b / and 7 / out (254),a / djnz loop / stay: jr stay",
}


def test_a_run_that_is_finished_blind_still_sees_what_its_anchors_wait_for(machine, tmp_path):
    (replay := tmp_path / "a.replay").write_text("retrorun 1\nuntil stable for 10\nwait 30")
    case = first_case(replay, str(write_program(machine, tmp_path / "game", BLINKS[machine])))
    with closing(Run(case.start()).finish_blind()) as run:
        assert run.has_ended and 90 <= run.game.frame <= 93 and run.trace.frames < 70
