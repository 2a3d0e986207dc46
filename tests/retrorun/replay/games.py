"""One small game, written for both CPUs, whose every part can be changed by a number.

It shows a scene, reaches the label `play`, and then in each frame moves an object, now and then flashes the border,
plays a note on the sound chip, and makes a tone by itself. `loading`, `padding` and `work` change only its timing.
"""

from dataclasses import dataclass, replace

from loaders.common.toolchains.label_lists import format_symbols
from loaders.nex.file import write_nex
from retrorun.replay.compare.judging import judge
from retrorun.replay.compare.reference import Reference
from retrorun.replay.play.case import first_case
from tests.loaders.nex.programs import nex_of
from tests.machines.vic20.making import basic, machine_code


@dataclass(frozen=True)
class Game:
    scene: int = 1  # its colour
    scene_frames: int = 12
    scene_pace: int = 255  # a mask of the frame's number: it changes when that gives 0
    speed: int = 1  # of the object, in cells a frame
    ink: int = 2  # 0 is not drawn
    flash: int = 2  # 0 is none
    flash_frames: int = 1
    note: int = 200
    note_frames: int = 5
    swing: int = 40  # half the tone's period, in turns of a loop
    swings: int = 12
    loading: int = 1  # turns of a loop, 15 or 20 to a frame
    padding: int = 0
    work: int = 1  # turns of a loop while the object is rubbed out
    lead: int = 1  # and before that, by which it is put where the beam is


VIC20 = """
sei | lda #8 | sta $900f | lda #0 | sta $fb | sta $fc | tax
clear: lda #32 | sta $1e00,x | sta $1f00,x | inx | bne clear
lda #{scene} | sta $fd
scene: jsr sync | lda $fb | and #{scene_pace} | bne same | lda $fd | eor #4 | sta $fd
same: lda #160 | sta $1e30 | lda $fd | sta $9630 | inc $fb | lda $fb | cmp #{scene_frames} | bcc scene
jsr sync | ldx #{loading} | jsr busy
lda #32 | sta $1e30 | lda #0 | sta $fb | lda #8 | sta $900e
play: jsr sync | ldx #{lead}
before: dex | bne before
ldx $fc | lda #32 | sta $1e16,x | ldy #{work}
work: dey | bne work
txa | clc | adc #{speed} | and #63 | sta $fc | tax | lda #{ink} | sta $9616,x | lda #160 | sta $1e16,x
inc $fb | lda $fb | and #31 | tay | ldx #8 | cpy #{flash_frames} | bcs plain | ldx #8+{flash}
plain: stx $900f | ldx #0 | cpy #{note_frames} | bcs quiet | ldx #{note}
quiet: stx $900b | cpy #20 | bne play | ldy #{swings} | lda #8
swing: eor #7 | sta $900e | ldx #{swing}
hold: dex | bne hold | dey | bne swing | jmp play
.advance ^+{padding}
sync: lda $9004 | beq sync
top: lda $9004 | bne top | rts
busy: dey | bne busy | dex | bne busy | rts
"""

NEXT = """
nextreg 7,0 / xor a / out (254),a / ld hl,$5800 / ld de,$5801 / ld bc,767 / ld (hl),a / ldir / ei
ld bc,$FFFD / ld a,7 / out (c),a / ld b,$BF / ld a,62 / out (c),a
ld c,0 / ld e,{scene}*8
scene: halt / ld a,c / and {scene_pace} / jr nz,same / ld a,e / xor 32 / ld e,a
same: ld a,e / ld ($5930),a / inc c / ld a,c / cp {scene_frames} / jr c,scene
halt / ld c,{loading} / ld b,0 / call busy
xor a / ld ($5930),a / ld hl,$5800 / ld e,a
play: halt / ld b,{lead}
before: ex (sp),hl / ex (sp),hl / ex (sp),hl / ex (sp),hl / djnz before
ld (hl),0 / ld b,{work}
work: djnz work
ld a,l / add a,{speed} / and 63 / ld l,a / ld (hl),{ink}*8
inc e / ld a,e / and 31 / ld d,a / cp {flash_frames} / ld a,0 / jr nc,plain / ld a,{flash}
plain: out (254),a / ld a,d / cp {note_frames} / ld a,0 / jr nc,quiet / ld a,15
quiet: ld bc,$FFFD / push af / ld a,8 / out (c),a / ld b,$BF / pop af / out (c),a
ld b,$FF / xor a / out (c),a / ld b,$BF / ld a,{note} / out (c),a
ld a,d / cp 20 / jr nz,play / ld c,{swings} / xor a
swing: xor 16 / out (254),a / ld b,{swing}
hold: djnz hold / dec c / jr nz,swing / jp last / ds {padding}
last: jp play
busy: djnz busy / dec c / jr nz,busy / ret
"""


def write_program(machine, path, source):
    """Returns the path, with its ending. Its symbols are beside it."""
    if machine == "vic20":
        code, labels = machine_code(source, 0x100D)
        data, path = basic("SYS4109") + code, path.with_suffix(".prg")
    else:
        nex, labels = nex_of(source)
        data, path = write_nex(nex), path.with_suffix(".nex")
    path.write_bytes(data)
    path.with_suffix(".lbl").write_bytes(format_symbols(labels))
    return path


def judged(machine, folder, old, new, steps, **how):
    """Of two sources."""
    (folder / "a.replay").write_text(f"retrorun 1\n{steps}".replace("; ", "\n"))
    before, after = (
        first_case(folder / "a.replay", str(write_program(machine, folder / name, source)))
        for name, source in (("old", old), ("new", new))
    )
    reference, chance = Reference.of(before)
    with reference:
        return judge(replace(after, chance=chance), reference, **how)


def judged_games(machine, folder, old, new, *, anchored=True):
    sources = ((VIC20 if machine == "vic20" else NEXT).format(**vars(game)) for game in (old, new))
    return judged(machine, folder, *sources, "until label play; wait 100" if anchored else "wait 130")
