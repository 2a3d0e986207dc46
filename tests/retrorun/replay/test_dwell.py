"""For how long a VIC-20's pixels had their colours, against working each one out after every instruction."""

import random

import numpy as np
import pytest

from machines.common.dwell import WHOLE
from retrorun.replay.compare.take import Take
from retrorun.replay.play.case import first_case
from tests.retrorun.replay.games import write_program

SCREEN, COLOURS, GLYPHS, COLUMNS = 0x1E00, 0x9600, 0x1C00, 22
CELLS = [0, 1, 7, 8, 21, 22, 23, 250, 505]


def any_write(chance):
    address, value = chance.choice(
        [
            (0x900F, chance.randrange(256)),
            (0x900F, chance.randrange(256)),
            (SCREEN + chance.choice(CELLS), chance.randrange(3)),
            (COLOURS + chance.choice(CELLS), chance.randrange(8)),
            (GLYPHS + chance.randrange(24), chance.randrange(256)),
        ]
    )
    return f"lda #{value} | sta {address} | ldx #{chance.randint(1, 40)} | * dex | bne -"


def colours_now(memory, x, y):
    """For plain cells. The places count from the window's corner, and those above it are border."""
    cell, register = np.maximum(y, 0) // 8 * COLUMNS + x // 8, memory[0x900F]
    is_set = memory[GLYPHS + 8 * (memory[SCREEN + cell] % 64).astype(int) + y % 8] >> 7 - x % 8 & 1
    inside = np.where(is_set == register >> 3 & 1, memory[COLOURS + cell] & 7, register >> 4)
    return np.where(y < 0, register & 7, inside)


@pytest.mark.parametrize("seed", range(3))
def test_each_pixel_has_each_colour_for_as_long_as_memory_says(seed, tmp_path):
    chance = random.Random(seed)
    clear = " | ".join(f"sta {start + cell}" for cell in CELLS for start in (SCREEN, COLOURS))
    writes = " | ".join(any_write(chance) for _ in range(120))
    source = f"sei | lda #$ff | sta $9005 | lda #0 | {clear} | again: {writes} | jmp again"
    (replay := tmp_path / "a.replay").write_text("retrorun 1\nwait 6\n")
    with Take(first_case(replay, str(write_program("vic20", tmp_path / "game", source)))) as take:
        take.finish()
        (left, top, *_), width = take.game.machine.paper, take.game.machine.pixels.shape[1]
        corners = [(0, -8), *((8 * (cell % COLUMNS), 8 * (cell // COLUMNS)) for cell in CELLS)]
        y, x = np.array(sorted({(y + chance.randrange(8), x + chance.randrange(8)) for x, y in corners * 4})).T
        wanted = np.array([chance.randrange(8) for _ in x], np.uint8)
        found = take.twin.dwell(take.bookmarks.latest(0), 5, 5, (top + y) * width + left + x, wanted)[0]

        game = take.go_to(4)
        probe, clocks = game.cpu.probe, np.zeros(len(x))
        began = probe.clock
        while game.frame < 5:
            since, is_showing = probe.clock, colours_now(probe.memory, x, y) == wanted
            game.advance(step=True)
            clocks += is_showing * (probe.clock - since)
        assert np.count_nonzero(found) > len(x) / 3
        assert np.allclose(found / WHOLE, clocks / (probe.clock - began), atol=0.001)
