"""Random input on the samples, and on each game in the folder `RETRORUN_GAMES`, gives the same run every time."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from machines.common.machine import PAD
from retrorun.project.samples import sample_names
from retrorun.replay.record.recorder import save_recording
from retrorun.session.opening import open_session

FOLDER = os.environ.get("RETRORUN_GAMES")
OUTSIDE = (
    [path for path in Path(FOLDER).rglob("*") if path.suffix in (".prg", ".d64", ".crt", ".nex")] if FOLDER else []
)


def play(game, chance, frames):
    """Returns a few states from on the way, each with its frame."""
    keys = [*PAD, *(key for key in ("space", "enter", "1", "n", "s") if key in game.machine.controls.keys)]
    states, known, saved_at = [], {}, chance.sample(range(frames), 3)
    for frame in range(frames):
        if frame in saved_at:
            states.append(game.save_state())
        if chance.random() < 0.1:
            game.set_held(frozenset(chance.sample(keys, chance.choice([0, 1, 1, 2]))))
        before = game.machine.pixels.tobytes()
        game.run()
        machine = game.machine
        assert machine.redrawn or machine.pixels.tobytes() == before
        for kind, key, output in (0, machine.picture_key, machine.pixels), (1, machine.sound_key, machine.samples()):
            assert not key or known.setdefault((kind, key), digest := hash(output.tobytes())) == digest
    return states


@pytest.mark.parametrize("name", [*sample_names(), *sorted(OUTSIDE)], ids=lambda name: Path(name).name)
def test_random_play_replays_in_other_processes_and_from_any_state(name, tmp_path, cli):
    game = open_session(name)
    states = play(game, random.Random(1), 3600 if name in OUTSIDE else 900)

    for state in states:
        again = open_session(name)
        again.load_state(state)
        for entry in game.history.after(again.history.length):
            again.run(entry.frame - again.frame)
            again.repeat(entry)
        again.run(game.frame - again.frame)
        assert again.save_state() == game.save_state()

    assert "plays back exactly" in save_recording(game, tmp_path / "a.replay")[0]
    (tmp_path / "b.replay").write_bytes((tmp_path / "a.replay").read_bytes())
    assert cli("test", "--update", tmp_path)[0] == 0
    done = subprocess.run([sys.executable, "-m", "retrorun", "test", "-j2", tmp_path], capture_output=True, text=True)
    assert done.stdout.count(f"passed: same ({game.frame:,} frames compared)") == 2, done.stdout + done.stderr
