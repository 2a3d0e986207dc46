import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

import retrorun
from loaders.common.toolchains.files import read_facts
from retrorun.project.file import read_project
from retrorun.replay import approved
from retrorun.replay.language.parsing import parse_script
from retrorun.replay.play.case import first_case
from retrorun.replay.play.player import Player
from retrorun.replay.testing import Job
from retrorun.session.chance import Chance, decode_chance, encode_chance
from retrorun.session.opening import open_session
from retrorun.session.states import decode_saves, encode_saves
from tests.toy import MAGIC

REPLAY = rb"""retrorun 1
game game.toy
set video pal, ntsc
mask 1 2 3 4 # comment
tap n
until file ROOM within 20
type "a\n"
hold right fire for 3
until x >= 9 within 4
until stable for 2 within 30
mouse -1 2
poke score+1:2 $FF
compare pictures
check one
expect score == 1
wait 5
"""


def toy_in(folder):
    (folder / "game.toy").write_bytes(MAGIC + b"{}")
    return folder / "game.toy"


def inflated(stored):
    """Damage to deflated bytes is caught by their checksum, so damage what is inside, and deflate that."""
    line, _, deflated = stored.partition(b"\n")
    return zlib.decompress(deflated), lambda data: line + b"\n" + zlib.compress(data, 1)


def through_file(path, read):
    def attempt(data):
        path.write_bytes(data)
        read(path)

    return attempt


def replays(folder):
    toy_in(folder)

    def play(path):
        for _ in zip(range(100), first_case(path).start().frames(), strict=False):
            pass

    return [REPLAY], through_file(folder / "a.replay", play)


def results(folder):
    toy_in(folder)
    (folder / "a.replay").write_bytes(REPLAY.replace(b", ntsc", b""))
    assert Job(folder / "a.replay", update=True)()[0].status == "updated"
    (folder / "game.toy").write_bytes(MAGIC + b'{"load": 11, "glitch": 30}')
    stored = folder / "a.expected/frames.bin"
    seed, deflate = inflated(stored.read_bytes())
    attempt = through_file(stored, lambda _: Job(folder / "a.replay")())
    return [seed], lambda data: attempt(deflate(data))


def builds(folder):
    results(folder)
    seed, deflate = inflated((folder / "a.expected/build.bin").read_bytes())

    def attempt(data):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            approved._unpack(deflate(data), Path(scratch))

    return [seed], attempt


def chances(folder):
    seed, deflate = inflated(encode_chance(Chance({"R": bytes(range(16))}, {"R": b"\xe6"}), 1))
    return [seed], lambda data: decode_chance(deflate(data))


def states(folder):
    game = open_session(toy_in(folder))
    for _ in Player(game, parse_script(["retrorun 1", "tap s n", "hold up", "wait 9"], folder)).frames():
        pass
    seed, deflate = inflated(game.save_state())
    return [seed], lambda data: game.load_state(deflate(data))


def saves(folder):
    seed, deflate = inflated(encode_saves({"A": b"one", "B": None}))
    return [seed], lambda data: decode_saves(deflate(data))


def projects(folder):
    seed = b"title = 'A'\ngame = 'game.toy'\nsymbols = ['a.lbl']\n[settings]\nvideo = 'pal'\n[build]\ninputs = ['*.s']"
    toy_in(folder)
    (folder / "a.lbl").touch()
    return [seed], through_file(
        folder / "retrorun.toml", lambda path: open_session(read_project(path).file).memory["x"]
    )


def symbols(folder):
    seed = b"al C:10 .a\nb = $11\nc: EQU 0x0012\n$13 | d | a:1\n00000014 00004014 00 E\n"
    seed += b'sym\tid=1,name="f",addrsize=x,size=2,val=0x15,'
    game = toy_in(folder)

    def read(path):
        memory = open_session(game).memory
        for name, _ in read_facts(path).symbols:
            with suppress(retrorun.Error):
                memory[name]

    return [seed], through_file(folder / "game.lbl", read)


TARGETS = {
    "replay": replays,
    "results": results,
    "build": builds,
    "chance": chances,
    "state": states,
    "saves": saves,
    "project": projects,
    "symbols": symbols,
}
