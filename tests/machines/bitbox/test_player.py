import json
import os
import struct
import tracemalloc
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

import retrorun
from retrorun.session.opening import open_session
from tests.loaders.fmv.films import SIZE, film, patch, record

REFERENCE = os.environ.get("RETRORUN_BITBOX_REFERENCE", Path(__file__).parents[4] / "shared/data/bitbox")
PAD = "fire fire2 button_x button_y button_l button_r select start up down left right".split()
RIGHT, UP, ALWAYS = 5, 2, 100


def shown(path, records, held=None):
    """`held` has the ticks for which each button is down."""
    game, seen = open_session(path), []
    for tick in range(4 * records):
        game.set_held(frozenset(name for name, ticks in (held or {}).items() if tick in ticks))
        game.run()
        seen.append(int(game.machine.pixels[0, 0]) - 1)
        assert game.memory["record"] == seen[-1]
    assert seen == [number for number in seen[::4] for _ in range(4)]
    return seen[::4]


@pytest.mark.skipif(not Path(REFERENCE).is_dir(), reason="RETRORUN_BITBOX_REFERENCE names the original's traces")
def test_matches_the_original_tick_for_tick_and_bit_for_bit():
    traces = json.loads(Path(REFERENCE, "traces.json").read_text())
    pictures = set()
    for script in traces["scripts"]:
        game = open_session(REFERENCE)
        for pad, number in zip(script["buttons"], script["shown"], strict=True):
            game.set_held(frozenset(name for bit, name in enumerate(PAD) if pad >> bit & 1))
            game.run()
            assert game.memory["record"] == number, (script["name"], game.frame)
    for frame in traces["frames"]:
        game.memory["record"] = frame["index"]
        sound = []
        for _ in range(4):
            game.run()
            sound.append(game.sound)
        assert sha256(game.screen.tobytes()).hexdigest() == frame["rgb_sha256"]
        samples = (np.concatenate(sound)[:3198:3, 0] // 256 + 128).astype(np.uint8)
        assert sha256(samples.tobytes()).hexdigest() == frame["sound_sha256"]
        pictures.add(frame["index"])
    assert (len(traces["scripts"]), len(pictures)) == (10, 24)


@pytest.mark.parametrize(
    ("events", "held", "expected"),
    [
        pytest.param({}, {}, [-1, 0, 1, 2, 3, 4, 5, 4, 0, 1], id="end of file"),
        pytest.param({1: (ALWAYS, 4)}, {}, [-1, 0, 1, 2, 4, 5], id="late jump"),
        pytest.param({1: (ALWAYS, 99)}, {}, [-1, 0, 1, 2, 1, 0], id="target past the end"),
        pytest.param({1: (RIGHT, 4)}, {"right": [11]}, [-1, 0, 1, 2, 4], id="press on the sample"),
        pytest.param({1: (RIGHT, 4)}, {"right": [8, 9, 10]}, [-1, 0, 1, 2, 3], id="press between samples"),
        pytest.param({1: (RIGHT, 4)}, {"right": range(7, 12)}, [-1, 0, 1, 2, 3], id="held from before"),
        pytest.param({1: (RIGHT, 4)}, {"up": [11]}, [-1, 0, 1, 2, 3], id="wrong button"),
        pytest.param({1: (UP, 5), 2: (ALWAYS, 0)}, {"up": [11]}, [-1, 0, 1, 2, 5, 0], id="both fire"),
        pytest.param({1: (6, 4)}, dict.fromkeys(PAD, [11]), [-1, 0, 1, 2, 3], id="unknown event"),
    ],
)
def test_events(tmp_path, events, held, expected):
    assert shown(film(tmp_path, 6, events), len(expected), held) == expected


@pytest.mark.parametrize(("width", "height"), [(4, 4), (36, 12), (400, 300)])
def test_blitter_draws_random_blocks_by_the_rule(tmp_path, width, height):
    body = np.random.default_rng(width).bytes(512 + width * height // 4)
    path = tmp_path / "frames.ani"
    path.write_bytes(record(0, width=width, height=height))
    patch(path, 16, body)
    game = open_session(path)
    game.run(5)
    y, x = np.indices((height, width))
    words = np.frombuffer(body, "<u4", offset=512)[y // 4 * (width // 4) + x // 4]
    colours = np.frombuffer(body, "<u2", 256)[
        np.where(words >> 4 * (y % 4) + x % 4 & 1, words >> 24, words >> 16 & 255)
    ]
    assert np.array_equal(game.screen, np.dstack([(colours >> shift & 31) << 3 for shift in (10, 5, 0)]))


def test_sound_starts_silent_and_each_record_fills_its_four_ticks(tmp_path):
    game, ticks, writes = open_session(film(tmp_path, 3)), [], []
    for _ in range(8):
        game.run()
        ticks.append(game.sound)
        writes.append(len(game.machine.sound_writes()))
    sound = np.concatenate(ticks)
    assert sound.shape == (6400, 2) and not sound[:3200].any()
    assert (
        sound[3200:, 0].tolist()
        == sound[3200:, 1].tolist()
        == [(min(n // 3, 1065) % 256 - 128) * 256 for n in range(3200)]
    )
    assert writes == [0, 0, 0, 0, 1, 0, 0, 0]


@pytest.mark.parametrize("tick", range(8, 12))
def test_a_state_from_any_tick_goes_on_alike(tmp_path, tick):
    game, other = (open_session(film(tmp_path, 6, {1: (ALWAYS, 4)})) for _ in range(2))
    game.run(tick)
    other.load_state(game.save_state())
    for _ in range(20):
        assert np.array_equal(game.screen, other.screen) and np.array_equal(game.sound, other.sound)
        game.run()
        other.run()


def test_a_record_that_comes_round_again_has_its_key_again(tmp_path):
    game, given = open_session(film(tmp_path, 5, {3: (ALWAYS, 1)})), {}
    for _ in range(100):
        game.run()
        machine = game.machine
        given.setdefault((machine.picture_key, machine.sound_key), set()).add(
            (game.screen.tobytes(), game.sound.tobytes())
        )
    del given[0, 0]  # the blank of power-on
    assert len(given) == 5 * 4 and all(len(outputs) == 1 for outputs in given.values())


def test_clips_are_events_symbols_and_part_of_the_view(tmp_path):
    (tmp_path / "FRAMES.SYM").write_bytes(b"\xef\xbb\xbf# names\r\nintro = 0\r\nrope-action=2\r\nwin = 5\r\n")
    game = open_session(film(tmp_path, 7, {3: (UP, 5), 4: (UP, 5)}))
    game.run(17)
    assert (game.memory["clip"], game.memory["picture"]) == (game.memory.number("rope-action"), 1)
    assert "up leads to win, for 0.13 s more" in game.views["record"]()
    assert game.views["palette"]().shape == (128, 128, 3)
    assert [tuple(entry) for entry in game.history] == [(5, "clip", "intro"), (13, "clip", "rope-action")]
    with pytest.raises(retrorun.Error, match="0 to 6"):
        game.memory["record"] = 7


def test_a_huge_film_streams(tmp_path):
    last = (2 << 30) // SIZE
    path = film(tmp_path, 2, {0: (ALWAYS, last)})
    shown(path, 2)
    with path.open("r+b") as file:
        file.seek(last * SIZE)
        file.write(record(77))
    game = open_session(path)
    tracemalloc.start()
    game.run(13)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (game.memory["record"], game.machine.pixels[0, 0]) == (last, 78)
    assert peak < 100_000


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda data: data[:-100], "record 3, byte 8,092: cut off after 1,948"),
        (lambda data: b"", "cut off at byte 0"),
        (
            lambda data: data[:8] + struct.pack("<I", 4_000_000) + data[12:],
            "record 0, byte 8: its picture size is 4000000x8",
        ),
        (lambda data: data[:8] + struct.pack("<I", 18) + data[12:], "multiple of 4"),
        (lambda data: data[: 2 * SIZE] + b"\xff" * 16 + data[2 * SIZE + 16 :], "record 2, byte 4,104"),
    ],
)
def test_a_damaged_film_is_named_with_the_place(tmp_path, cli, damage, said):
    path = film(tmp_path, 4)
    path.write_bytes(damage(path.read_bytes()))
    status, output = cli("run", path, "--frames", 20)
    assert status and said in output and "frames.ani" in output
