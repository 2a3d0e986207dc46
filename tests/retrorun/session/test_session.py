import re
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

import retrorun
from machines.common.record import Record, fields
from retrorun.session import states
from retrorun.session.opening import open_session
from tests.toy import ToyState


def test_the_api_of_the_manual(toy):
    game = retrorun.open(toy(), video="NTSC")
    game.run(120)
    game.hold("right")
    game.run(30)
    game.release("right")
    game.tap("fire")
    game.type("look\n")
    assert (game.frame, game.memory["x"], game.memory["score"]) == (186, 38, 1)
    assert (game.screen.shape, game.screen.dtype) == ((48, 64, 3), np.uint8)
    assert (game.sound.shape, game.sound.dtype) == ((800, 2), np.int16)


def test_a_game_shows_only_what_the_manual_documents():
    manual = (Path(retrorun.__file__).parents[1] / "docs/api.md").read_text()
    cells = re.findall(r"^\| (`.*?) \|", manual.partition("| Member of")[2].partition("\n\n")[0], re.MULTILINE)
    documented = {name for cell in cells for name in re.findall(r"`(\w+)", cell)}
    assert {name for name in dir(retrorun.Game) if not name.startswith("_")} == documented


def test_a_closed_game_says_so(toy):
    with retrorun.open(toy()) as game:
        memory = game.memory
        game.run(3)
    game.close()
    for use in game.run, lambda: memory["x"], lambda: game.screen:
        with pytest.raises(retrorun.Error, match="has been closed"):
            use()
    assert game.frame == 3


def test_memory_by_symbol_address_and_slice(toy):
    memory = retrorun.open(toy()).memory
    memory["score:2"] = 0x1234
    memory[18:20] = b"\1\2"
    assert (memory["SCORE"], memory["score+1"], memory["$11"], memory[np.int64(16)]) == (0x34, 0x12, 0x12, 0x34)
    assert memory["score":20] == b"\x34\x12\1\2"


def test_anchors_count_from_the_one_before(toy):
    game = retrorun.open(toy())
    game.tap("n")
    game.run(20)
    game.load_state(game.save_state())
    game.until("file room")
    assert game.frame == 26
    with pytest.raises(retrorun.Failure, match="did not come in 5 frames"):
        game.until("file room", within=5)
    game.hold("right")
    game.until("x == 12")
    game.until(lambda: game.memory["x"] > 14)
    game.expect("x == 15")
    with pytest.raises(retrorun.Failure, match="x is 15"):
        game.expect("x < 15")


def with_field_type(state, kind):
    line, _, deflated = state.partition(b"\n")
    return line + b"\n" + zlib.compress(zlib.decompress(deflated).replace(b"<i8", kind, 1))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda game: game.hold("rihgt"), "Did you mean right?"),
        (lambda game: game.type("a€"), "cannot be typed"),
        (lambda game: game.type(5), "takes text"),
        (lambda game: game.mouse(1.5, 1), "whole numbers"),
        (lambda game: game.until(None), "an anchor or a function"),
        (lambda game: game.until("fiel A"), "Did you mean file?"),
        (lambda game: game.until("room 3"), "toy has no anchor 'room'"),
        (lambda game: game.memory[0:2.5], "forwards"),
        (lambda game: game.memory[[1]], "not a symbol"),
        (lambda game: game.expect("score < 1000"), "as in score:2"),
        (lambda game: retrorun.open(5), "not the name of a game"),
        (lambda game: game.run(-1), "whole number"),
        (lambda game: game.memory["scroe"], "Did you mean score?"),
        (lambda game: game.memory[256], "outside memory"),
        (lambda game: game.memory[-1], "outside memory"),
        (lambda game: game.memory[9:3], "forwards"),
        (lambda game: game.memory.__setitem__("score", 256), "does not fit"),
        (lambda game: game.until("label score"), "no CPU"),
        (lambda game: game.load_state(b"junk"), "not a retrorun state"),
        (lambda game: game.load_state(game.save_state()[:-9]), "damaged"),
        (lambda game: game.load_state(game.save_state().replace(b"state 1", b"state 3")), "later release"),
        (lambda game: game.load_state(with_field_type(game.save_state(), b",8")), "damaged"),
        (lambda game: retrorun.open(Path("game.toy"), vido="pal"), "Choose from: video, rom."),
        (lambda game: retrorun.open(Path("game.toy"), video="secam"), "Choose from: pal, ntsc."),
        (lambda game: retrorun.open(Path("game.toy"), video="ntsc").load_state(game.save_state()), "video=pal"),
        (lambda game: retrorun.open(Path("game.toy").with_name("none")), "no such file"),
        (lambda game: retrorun.open(__file__), "not a game"),
    ],
)
def test_misuse_is_an_error_that_says_what_to_do(toy, tmp_path, monkeypatch, misuse, message):
    monkeypatch.chdir(tmp_path)
    game = retrorun.open(toy())
    with pytest.raises(retrorun.Error) as caught:
        misuse(game)
    assert message in str(caught.value) and game.frame == 0


def test_a_state_brings_back_everything_but_the_host_field(toy):
    game, other = open_session(toy()), open_session(toy())
    game.hold("down")
    game.tap("fire", "s")
    game.machine.storage.volatile["open"] = b"file"
    other.machine.m.host[0] = 9
    other.load_state(game.save_state())
    assert other.save_state() == game.save_state() and np.array_equal(other.screen, game.screen)
    assert (other.frame, other.held, other.machine.m.host[0]) == (6, {"down"}, 9)
    assert other.machine.storage == game.machine.storage
    with pytest.raises(retrorun.Error, match="another build"):
        retrorun.open(toy(ink=1)).load_state(game.save_state())


def test_a_release_with_more_fields_opens_a_state(toy):
    class Later(Record):
        extra: int
        __annotations__.update(ToyState.__annotations__)
        held, before, ram, pixels, host = ToyState.held, ToyState.before, ToyState.ram, ToyState.pixels, ToyState.host

    game = open_session(toy())
    game.run(5)
    _, snapshot = states.decode(game.save_state(), Later.dtype, lambda origin: None, None)
    states.restore_record(state := np.zeros(1, Later.dtype), snapshot.record)
    later = fields(state)
    assert (later["extra"], later["ticks"]) == (0, 5) and np.array_equal(later["pixels"][0], game.machine.pixels)


def test_a_project_gives_game_settings_title_and_symbols(toy, tmp_path, monkeypatch):
    toy()
    (tmp_path / "names.txt").write_text("al 000020 .lives")
    text = "\ufeffTitle = 'Tøy'\ngame = '.\\GAME.TOY'\nsymbols = 'names.txt'\n[settings]\nvideo = 'ntsc'\n"
    (tmp_path / "retrorun.toml").write_bytes(text.replace("\n", "\r\n").encode())
    monkeypatch.chdir(tmp_path)
    for game in open_session(), open_session(tmp_path), open_session("game.toy"):
        assert (game.title, game.settings["video"], game.memory.symbol("lives").address) == ("Tøy", "ntsc", 32)
    assert retrorun.open(video="pal").settings["video"] == "pal"
    (tmp_path / "retrorun.toml").write_text("gaem = 'game.toy'")
    with pytest.raises(retrorun.Error, match="Did you mean game?"):
        retrorun.open()


def test_a_name_with_two_addresses_cannot_be_used(toy, tmp_path):
    (tmp_path / "game.lbl").write_text("al 20 .hits\nal 21 .hits\nal 22 .lives\nal 23 .level")
    (tmp_path / "game.sym").write_text("lives = $22\nlevel = $30")
    memory = retrorun.open(toy()).memory
    assert memory["lives"] == 0
    for name, places in ("hits", "$0020 in game.lbl and $0021"), ("level", "$0030 in game.sym and $0023"):
        with pytest.raises(retrorun.Error, match=re.escape(places)):
            memory[name]


def python(code, folder):
    root = Path(retrorun.__file__).parents[1]
    command = [sys.executable, "-c", f"import sys; sys.path.append({str(root)!r})\n{code}"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_help_imports_nothing_heavy(tmp_path):
    heavy = "{'numba', 'numpy', 'pygame', 'rich', 'PIL'} & sys.modules.keys()"
    done = python(
        f"from retrorun.cli.main import main\ntry: main(['--help'])\nfinally: print('heavy:', {heavy})", tmp_path
    )
    assert done.returncode == 0 and "export" in done.stdout and "heavy: set()" in done.stdout


def test_a_mistyped_command_or_sample_gets_a_suggestion(cli):
    assert "Did you mean test?" in cli("tset")[1] and "Did you mean castle?" in cli("casle")[1]


def test_a_module_that_hides_ours_is_named(tmp_path):
    (tmp_path / "machines.py").touch()
    assert "machines.py hides retrorun's own 'machines' package" in python("from retrorun import open", tmp_path).stderr
