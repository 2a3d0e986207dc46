"""Steering starts late only if nothing has come of the time in which the builds were out of step."""

import pytest

from retrorun.replay.compare import appeal
from retrorun.replay.compare.judgement import Verdict
from tests.retrorun.replay.games import judged

# It stirs a seed while it waits for the beam, and shows it from frame 1,024. Until frame 256 a cell blinks.
SOURCES = {
    "vic20": """sei | lda #8 | sta $900f | lda #160 | sta $1e00 | sta $1e01 | lda #0 | sta $fb | sta $fc | sta $fd | tax
        loop: {stir} | lda $9004 | cmp #20 | bne loop | inc $fb | bne meet | inc $fc
        meet: lda $9004 | cmp #22 | bne meet | lda $fc | bne steady | lda $fb | {blink} | and #1 | sta $9601
        steady: lda $fc | cmp #4 | bcc hidden | txa | eor $fd | and #7 | sta $9600
        hidden: {forget} | ldy #{turns} | * dey | bne - | jmp loop""",
    "next": """nextreg 7,0 / xor a / out (254),a / ld bc,$243B / ld a,$1F / out (c),a / inc b / ld de,0 / ld hl,$9000
        ld (hl),e / ld ix,0
        loop: {stir} / in a,(c) / cp 100 / jr nz,loop / inc de
        meet: in a,(c) / cp 105 / jr nz,meet / ld a,d / and a / jr nz,steady / ld a,e / {blink} / and 1
        rlca / rlca / rlca / ld ($5801),a
        steady: ld a,d / cp 4 / jr c,hidden / ld a,ixl / xor (hl) / rlca / rlca / rlca / and 56 / ld ($5800),a
        hidden: {forget} / ld a,{turns} / turn: dec a / jr nz,turn / jr loop""",
}
STIR = {"vic20": {"memory": "inc $fd", "register": "inx"}, "next": {"memory": "inc (hl)", "register": "inc ix"}}
FORGET = {"vic20": "ldx #0 | stx $fd", "next": "ld ix,0 / ld (hl),0"}
HALVE = {"vic20": "lsr", "next": "rrca"}


@pytest.fixture(params=SOURCES)
def machine(request):
    return request.param


@pytest.fixture
def starts(monkeypatch):
    found, find = [], appeal.steering_start
    monkeypatch.setattr(appeal, "steering_start", lambda *given: found.append(find(*given)) or found[-1])
    return found


def judged_seeds(machine, folder, kept_in, *, forgets, blink="nop"):
    parts = {"stir": STIR[machine][kept_in], "forget": FORGET[machine] if forgets else "nop"}
    old, new = (SOURCES[machine].format(turns=n, blink=each, **parts) for n, each in ((1, "nop"), (9, blink)))
    return judged(machine, folder, old, new, "wait 1100")


@pytest.mark.parametrize("kept_in", ["memory", "register"])
@pytest.mark.parametrize("forgets", [True, False])
def test_it_starts_late_unless_a_seed_remembers(machine, kept_in, forgets, starts, tmp_path):
    judgement = judged_seeds(machine, tmp_path, kept_in, forgets=forgets)
    assert judgement.verdict is Verdict.TIMING and judgement.timing.steered, judgement.changes
    assert [start.is_late for start in starts] == [forgets]
    assert (min(judgement.case.slips) > 600) == forgets


def test_what_was_only_in_doubt_before_a_late_race_still_fails(machine, tmp_path):
    judgement = judged_seeds(machine, tmp_path, "memory", forgets=True, blink=HALVE[machine])
    assert judgement.verdict is Verdict.CHANGED and judgement.first_change < 256
