"""Whole frames take shortcuts that steps cannot: the CPU's quick loop, chips left behind, and lines painted at once."""

import random

import pytest

from machines.common.probe.reading import Level
from tests.machines.vic20.making import CODE, boot, differences, program


def run_both(folder, source, frames, prepare=lambda game: None, **settings):
    whole, stepped = games = [boot(folder, program(source), **settings) for _ in range(2)]
    for game in games:
        while game.memory["cpu.pc"] != CODE:
            game.advance(step=True)
        prepare(game)
    for _ in range(frames):
        whole.run()
        while stepped.advance(step=True):
            pass
        assert differences(whole, stepped) == []
    return games


def scribbling(seed, places):
    """A loop that adds to random addresses. Each place is its first address and how many there are."""
    chance, lines = random.Random(seed), []
    for _ in range(150):
        start, count = chance.choice(places)
        address = start + chance.randrange(count)
        lines += [f"lda {address} | adc #{chance.randrange(256)} | sta {address}", *["nop"] * chance.randrange(3)]
    return f"sei | loop: {' | '.join(lines)} | jmp loop"


# Screens and characters in the zero page, in main RAM, across the end of the VIC's addresses, and in colour RAM.
@pytest.mark.parametrize("bases", [0x88, 0xFF, 0xF8, 0x8E, 0x7F, 0x55, 0xE7])
def test_writes_that_the_beam_is_not_brought_up_to_change_no_dot(tmp_path, bases):
    def prepare(game):
        chance = random.Random(bases)
        for start, count in places[:-1]:
            game.machine.poke(start, chance.randbytes(count))
        columns, rows = chance.randrange(20, 32) | bases << 7 & 0x80, chance.choice([0x50, 0x51])
        game.machine.poke(0x9000, bytes([chance.randrange(16), chance.randrange(30), columns, rows, 0, bases]))

    places = [(0, 0x400), (0x400, 0xC00), (0x1800, 0x800), (0x9400, 0x400), (0x900E, 2)]
    source = scribbling(bases, places + [(0x9000, 6)] * (bases in (0x8E, 0xF8)))
    whole, _ = run_both(tmp_path, source, 3, prepare, ram="3k", video=("pal", "ntsc")[bases >> 4 & 1])
    assert len(set(whole.machine.pixels.ravel().tolist())) >= 8


@pytest.mark.parametrize("seed", range(4))
def test_frames_that_are_unseen_and_unheard_change_no_write_and_no_later_picture(tmp_path, seed):
    source = scribbling(seed, [(0x1800, 0x800), (0x9400, 0x400), (0x900A, 6), *[(0x9000, 6)] * (seed % 2)])
    whole, spared = (boot(tmp_path, program(source)).machine for _ in range(2))
    spared.is_unheard, writes = True, 0
    for frame in range(12):
        spared.is_unseen = frame % 3 < 2
        whole.run_frame()
        spared.run_frame()
        writes += len(whole.sound_writes())
        assert whole.sound_writes().tolist() == spared.sound_writes().tolist()
        assert whole.sound_moments().tolist() == spared.sound_moments().tolist()
        assert whole.variables() == spared.variables() and (spared.is_unseen or (whole.pixels == spared.pixels).all())
    assert writes


@pytest.mark.parametrize("control", [0, 0x40, 0xC0])
def test_ports_that_are_used_while_a_via_is_left_behind(tmp_path, control):
    timers = f"lda #{control} | sta $912b | sta $911b | lda #0 | sta $9125 | sta $9115"
    loop = "loop: inc $9120 | inc $9122 | lda $9121 | eor $9120 | adc $9111 | sta $1e00,x | inx | bne loop"
    source = f"sei | {timers} | {loop} | lda $9124 | adc $911d | sta $900f | jmp loop"
    run_both(tmp_path, source, 2, lambda game: game.hold("q", "restore", "right"))


def test_an_instruction_wraps_round_the_top_of_memory(tmp_path):
    def prepare(game):
        game.machine.memory[0xFFFA:] = 0xE8, 0xE8, 0xE8, 0xE8, 0x8E, 0x00  # INX four times, then STX $1E00
        game.machine.poke(0, bytes([0x1E, 0x4C, 0xFA, 0xFF]))
        game.machine.m.host.marks[0xFFFA:] = 0
        game.memory["cpu.pc"], game.memory["cpu.p"] = 0xFFFA, 0x24

    whole, _ = run_both(tmp_path, "nop", 1, prepare)
    assert whole.memory[0x1E00] in (whole.memory["cpu.x"] - behind & 0xFF for behind in range(5))


@pytest.mark.parametrize("level", [Level.INSTRUCTIONS, Level.CALLS, Level.CYCLES])
def test_the_quick_loop_counts_as_steps_do(tmp_path, level):
    source = """loop: jsr wait | jsr work | jmp loop
        wait: jsr line | bne wait | rts | line: lda $9004 | rts
        work: ldx #0 | again: inc $1e00,x | dex | bne again | rts"""
    games = run_both(tmp_path, source, 3, lambda game: game.machine.probe.start(level))

    def seen(probe):
        samples = probe.samples(probe.frame_start - 20_000, probe.frame_start).tolist()
        return probe.counts(), probe.tree(), probe.call_stack(), probe.last_instructions(900), probe.waiting, samples

    whole, stepped = (seen(game.machine.probe) for game in games)
    assert whole == stepped and len(whole[0]) > 10
