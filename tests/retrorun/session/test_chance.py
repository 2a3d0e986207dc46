import random

import numpy as np
import pytest

from retrorun.session.chance import Chance, decode_chance, encode_chance
from retrorun.session.container import pack
from retrorun.session.opening import open_session
from tests.retrorun.replay.games import write_program


def test_values_are_given_in_order_however_many_there_are_and_wherever_it_goes_back_to(tmp_path):
    path = write_program("next", tmp_path / "a", "nextreg 7,3 / loop: ld a,r / ld b,2 / turn: djnz turn / jr loop")
    values, chance = np.random.default_rng(1).integers(0, 128, 1 << 19).astype("<u4").tobytes(), random.Random(1)
    with open_session(path) as game:
        game.chance.give(Chance({"R": values}, {}))
        snapshots = []
        for _ in range(12):
            snapshots.append(game.snapshot())
            if chance.random() < 0.4:
                game.restore(chance.choice(snapshots))
            game.run(chance.randrange(1, 9))
            assert values.startswith(game.chance.taken().values["R"][: len(values)])
        assert max(snapshot.chance.length for snapshot in snapshots) > 1 << 17


@pytest.mark.parametrize("limit", [{}, {"most": 4096}])
def test_values_that_were_noted_under_another_limit_are_not_all_that_there_are(limit):
    chance = Chance({"R": bytes(8)}, {"R": b""})
    assert decode_chance(encode_chance(chance, 1)) == chance
    stored = pack("chance", 1, {"waits": {"R": []}, "whole": True, **limit}, [bytes(8)])
    assert decode_chance(stored) == chance._replace(is_whole=False)
