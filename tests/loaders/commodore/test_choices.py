"""Which program starts, and with what RAM and video."""

import pytest

from loaders.commodore import booting
from loaders.commodore.d64 import File, write_d64
from loaders.common.loader import title_of
from machines import Error
from machines.vic20.formats import D64, D71, D81
from retrorun.replay.record.heading import heading
from retrorun.session.opening import open_session
from tests.folders import saved
from tests.loaders.commodore.test_listings import prg
from tests.loaders.commodore.test_load import MARK, bare, started
from tests.loaders.common.test_archives import zipped
from tests.machines.vic20.making import boot, program
from tests.machines.vic20.test_drive import made

GAME, IDLE = program(MARK), program("nop")
FONT = b"\0\x1c" + bytes.fromhex("182442 7e 424242 00") * 64


def disk(**programs):
    return write_d64([File(name.encode(), "PRG", data) for name, data in programs.items()], b"CAVE RUNNER")


@pytest.mark.parametrize("first", [FONT, b"\0\x1c\xe6\xfb\x60", program("nop", 0x801)], ids=["data", "routine", "c64"])
def test_a_first_file_that_is_no_game_is_passed_over(tmp_path, first):
    assert started(boot(tmp_path, disk(FIRST=first, GAME=GAME), "a.d64"))


def test_a_loader_comes_before_what_it_loads(tmp_path):
    loader = prg('1 poke1019,42:end:load"main",8')
    assert started(boot(tmp_path, disk(FONT=FONT, MAIN=IDLE, LOADER=loader), "a.d64"))
    assert started(
        open_session(saved(tmp_path, "a.zip", zipped({"a.prg": IDLE, "z.prg": loader.replace(b"MAIN", b'A":A')})))
    )


def test_start_names_a_program_or_an_address(tmp_path):
    data = disk(MENU=IDLE, GAME=GAME, FONT=FONT, TOOL=b"\0\x18\0\0" + bare(0x1802)[2:])
    game = boot(tmp_path, data, "a.d64")
    assert (game.boot.programs, game.settings["start"], started(game)) == (["MENU", "GAME"], "MENU", False)
    assert started(boot(tmp_path, data, "a.d64", start="game"))
    game = boot(tmp_path, data, "a.d64", start="tool/6146")
    assert started(game) and game.settings["start"] == "TOOL/$1802"
    with pytest.raises(Error, match="no such program. Did you mean GAME"):
        boot(tmp_path, data, "a.d64", start="gane")
    packed = saved(tmp_path, "a.zip", zipped({"b.prg": IDLE, "a.d64": data}))
    assert open_session(packed).boot.programs == ["a.d64/MENU", "a.d64/GAME", "b.prg"]
    assert started(open_session(packed, start="a.d64/GAME")) and started(open_session(packed, start="GAME"))


@pytest.mark.parametrize(("layout", "name"), [(D71, "a.d71"), (D81, "a.D81"), (D81, "no ending")])
def test_larger_disks_start(tmp_path, layout, name):
    assert started(boot(tmp_path, made(layout, [File(b"GO", "PRG", GAME)]), name))


def test_a_read_error_in_the_program_is_named(tmp_path):
    with pytest.raises(Error, match="track 17 sector 0 gives read error 23"):
        boot(tmp_path, disk(GAME=GAME) + b"\5" * D64.blocks, "a.d64")


@pytest.mark.parametrize(
    "start",
    [
        "18 24 42 7e 42 42 42 00",
        "60 60 60 60",
        "f0 f0 0f 0f",
        "40 40",
        "20 20 20 20",
        "aa 55 aa 55",
        "ff ff",
        "4c 4c 4c",
    ],
)
def test_data_is_not_run_as_code(tmp_path, start):
    with pytest.raises(Error, match="neither BASIC nor code"):
        boot(tmp_path, b"\0\x1c" + bytes.fromhex(start) * 40)


@pytest.mark.parametrize(
    "data",
    [
        GAME[2:],
        b"\1\x08" + program(MARK, 0x1201)[2:],
        b"\1\x08" + prg("1 sys65490:poke1019,42")[2:],
        prg("1 poke1019,42")[:2] + b"\1\1" + prg("1 poke1019,42")[4:],
        b"\x3c\3" + bare(0x33C)[2:].ljust(0x1001 - 0x33C, b"\0") + prg("1 sys828")[2:],
    ],
    ids=["no load address", "code saved at $0801", "BASIC saved at $0801", "wrong links", "from the tape buffer on"],
)
def test_odd_programs_start(tmp_path, data):
    assert started(boot(tmp_path, data))


def test_a_program_with_no_load_address_and_a_wrong_link_is_placed_by_its_call(tmp_path):
    assert started(boot(tmp_path, GAME[2:3] + b"\4" + GAME[4:], "a.bin"))


@pytest.mark.parametrize(
    ("name", "data", "ram"),
    [
        ("a.prg", prg("1 dim a(900)"), "3k"),
        ("a.prg", prg("1 dim a(3000)"), "all"),
        ("a.prg", program("lda #$60 | sta $2200 | jsr $2200"), "all"),
        ("a.prg", prg("1 poke4096,1:poke37888,0"), "all"),
        ("a [8k].prg", prg("1 end"), "all"),
        ("a (+3K).prg", GAME, "3k"),
        ("a 8k intro.prg", GAME, "none"),
        ("a.prg", prg(";==1201==", "1 poke7680,1:poke38400,0"), "none"),
        ("a.prg", prg(";==1201==", "1 poke7680,1:poke38400,peek(648)"), "all"),
        ("a.d64", disk(A=prg('1 ifa=0thena=1:load"b",8,1'), B=b"\0\x40" + bytes(999)), "all"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ram_is_worked_out(tmp_path, name, data, ram):
    assert boot(tmp_path, data, name).settings["ram"] == ram


@pytest.mark.parametrize(
    ("name", "data", "video"),
    [
        ("a.prg", prg("1 poke36864,5:poke36865,25"), "ntsc"),
        ("a.prg", prg("1 poke36864,3:poke36866,152"), "ntsc"),
        ("a (PAL).prg", prg("1 poke36864,5:poke36865,25"), "pal"),
        ("a (NTSC).prg", GAME, "ntsc"),
        ("a (NTSC-PAL).prg", GAME, "pal"),
        ("a (NTSC).zip", zipped({"a.prg": GAME}), "ntsc"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_video_is_worked_out(tmp_path, name, data, video):
    assert boot(tmp_path, data, name).settings["video"] == video


def test_the_settings_as_chosen_need_no_trial(tmp_path, monkeypatch):
    game = boot(tmp_path, disk(FIRST=b"\0\x1c\xe6\xfb\x60", GAME=prg("1 dim a(900):poke1019,42")), "a.d64")
    assert "ram=3k" in game.notices[0]
    monkeypatch.setattr(booting, "try_out", None)
    assert open_session(tmp_path / "a.d64", **game.settings).save_state() == game.save_state()


def test_a_program_for_an_extension_says_so(tmp_path):
    assert "Super Expander" in boot(tmp_path, prg("1 print2").replace(b"\x99", b"\xcd")).notices[0]


def test_a_short_name_gives_way_to_the_disks(tmp_path):
    assert title_of(saved(tmp_path, "caverun.d64", disk(GAME=GAME))) == "Cave Runner"


@pytest.mark.parametrize("name", [b" GO ", b" ", b'A,"#/\x12\xc1'])
def test_any_name_on_a_disk_can_be_recorded(tmp_path, cli, name):
    game = boot(tmp_path, write_d64([File(name, "PRG", GAME), File(b"OTHER", "PRG", IDLE)]), "a.d64")
    lines = [*heading(game, tmp_path / "a.replay"), "wait 5", "expect $3fb == 42"]
    (tmp_path / "a.replay").write_text("\n".join(lines), "utf-8")
    assert cli("test", "--update", tmp_path / "a.replay")[0] == 0
