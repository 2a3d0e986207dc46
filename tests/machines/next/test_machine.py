"""The machine as a whole: the debugger's stops, the short cuts, and guests or states that are nonsense."""

import random

import numpy as np
import pytest

from machines import Error
from machines.common.machine import Access, HasCpu, HasMouse, Stop
from machines.common.probe.reading import Level
from machines.common.record import fields
from machines.next import memory, run
from machines.next import nextregs as nr
from machines.next.rom import services
from tests.machines.next.bench import FRAME, START, assemble, power_on, same_state, set_registers, wild_machine

POLL = "ld bc,$243B : out (c),a : inc b : in a,(c) : ret"
IDLE_PROGRAMS = [
    "im 1 : ei : a: halt : inc hl : jr a",
    "im 1 : ei : a: ld a,($9000) : or a : jr z,a : xor a : ld ($9000),a : inc de : jr a",
    f"a: ld a,$1F : call poll : cp l : jr nz,a : out ($FE),a : add hl,37 : jr a : poll: {POLL}",
    "a: ld a,r : and $7F : jr nz,a : inc hl : ld ($4000),hl : jr a",
    "ld sp,$4010 : a: push hl : pop hl : push bc : pop bc : jr a",
    "a: ld hl,$4000 : ld de,$4001 : ld bc,$3000 : inc (hl) : ldir : ld de,$7FFF : ld bc,$2800 : lddr : jr a",
    "ld hl,$C000 : ld de,$7F00 : ld bc,$1000 : ldir",  # over itself
]


def test_it_has_the_optional_abilities():
    assert isinstance(power_on(), HasCpu) and isinstance(power_on(), HasMouse)


@pytest.mark.parametrize("program", IDLE_PROGRAMS)
@pytest.mark.parametrize("speed", [0, 3])
def test_short_cuts_give_the_state_that_the_long_way_does(program, speed):
    quick, slow = power_on(program, speed), power_on(program, speed)
    slow.m.host.never_hurry = 1
    for machine in (quick, slow):
        machine.write_nextreg(nr.MMU, 30)
        machine.poke(0x38, assemble("ld ($9000),sp : ei : ret"))
        machine.cpu["hl"] = 0x1234
        for _ in range(4):
            machine.run_frame()
    same_state(quick, slow)


@pytest.mark.parametrize("seed", range(12))
def test_on_wild_programs_neither_short_cuts_nor_stops_change_anything(seed):
    quick, slow, stopped = (wild_machine(seed) for _ in range(3))
    slow.m.host.never_hurry = 1
    chance = random.Random(seed)
    for _ in range(30):
        stopped.watch(chance.randrange(0x10000), Access(chance.randrange(1, 8)))
    for _ in range(3):
        quick.run_frame()
        slow.run_frame()
        while stopped.step() if chance.random() < 0.9 and stopped.clock < 50_000 else stopped.run_frame():
            pass
        same_state(quick, slow)
        same_state(quick, stopped)


@pytest.mark.parametrize("seed", range(12))
def test_frames_that_are_left_unseen_change_neither_the_state_nor_a_later_picture(seed):
    seen, glimpsed = wild_machine(seed), wild_machine(seed)
    for is_unseen in True, False, True, True, False:
        glimpsed.is_unseen = is_unseen
        seen.run_frame()
        glimpsed.run_frame()
        assert np.array_equal(seen.samples(), glimpsed.samples())
        if not is_unseen:
            assert np.array_equal(seen.pixels, glimpsed.pixels)
            same_state(seen, glimpsed)


@pytest.mark.parametrize("seed", range(6))
def test_a_machine_that_is_not_heard_shows_and_writes_the_same(seed):
    heard, unheard = wild_machine(seed), wild_machine(seed)
    unheard.is_unheard = True
    for _ in range(5):
        heard.run_frame()
        unheard.run_frame()
        assert np.array_equal(heard.sound_writes(), unheard.sound_writes())
        assert np.array_equal(heard.pixels, unheard.pixels) and heard.variables() == unheard.variables()


def test_watches():
    machine = power_on("a: ld a,($9000) : ld ($9001),a : jr a")
    machine.watch(START, Access.EXECUTE)
    machine.watch(0x9000, Access.READ | Access.WRITE)
    machine.watch(0x9001, Access.WRITE)
    stops = [
        Stop(Access.EXECUTE, START, START),
        Stop(Access.READ, 0x9000, START),
        Stop(Access.WRITE, 0x9001, START + 3),
    ]
    assert [machine.run_frame() for _ in range(6)] == stops * 2
    assert machine.step() == Stop(Access.NONE, START, START + 6)
    for address in (START, 0x9000, 0x9001):
        machine.watch(address, Access.NONE)
    assert machine.run_frame() is None


def test_a_trap_holds_the_cpu_for_as_long_as_it_says(monkeypatch):
    def serve(machine, deck):
        machine.cpu["pc"] = START + 1
        return FRAME + 1000

    monkeypatch.setattr(services, "serve", serve)
    machine = power_on("rst $08 : halt")
    machine.watch(START + 1, Access.EXECUTE)
    assert machine.run_frame() is None
    assert machine.run_frame() and machine.clock == 1000 + 12


def test_there_is_no_trap_with_ram_over_the_rom(monkeypatch):
    monkeypatch.setattr(services, "serve", None)
    machine = power_on("nextreg $50,30 : rst $08")
    machine.page(30)[8] = 0x76
    machine.run_frame()
    assert machine.cpu["pc"] == 9


def test_a_soft_reset_starts_the_rom_and_keeps_memory():
    machine = power_on("nextreg $50,30 : nextreg 2,1")
    machine.watch(0, Access.EXECUTE)
    assert machine.run_frame() and machine.bank_at(0) == 255
    assert (machine.read_nextreg(nr.CPU_SPEED), machine.peek(START, 1)) == (0, b"\xed")


def test_variables():
    machine = power_on()
    machine.set_variable("cpu.r", 0xFF)
    machine.set_variable("nextreg.57", 33)
    machine.step()
    assert (machine.variables()["cpu.r"], machine.bank_at(0xFFFF)) == (0x80, 33)
    with pytest.raises(Error, match="0 to 255"):
        machine.set_variable("cpu.a", 256)


def test_looking_changes_nothing():
    looked_at, left_alone = wild_machine(1), wild_machine(1)
    for machine in (looked_at, left_alone):
        machine.run_frame()
        machine.step()
    looked_at.variables()
    for view in looked_at.views().values():
        seen = view()
        assert isinstance(seen, str) or (seen.dtype == np.uint8 and seen.shape[2] == 3)
    same_state(looked_at, left_alone)


@pytest.mark.parametrize("seed", range(30))
def test_any_state_at_all_runs_its_frames(seed):
    """With NUMBA_BOUNDSCHECK=1, this and the wild programs also show that no index leaves its array."""
    machine, chance = wild_machine(seed), np.random.default_rng(seed)
    for view in fields(machine.state).values():
        if view.size < 20_000 and chance.random() < 0.5:
            view[...] = chance.integers(-(2**63), 2**63, view.shape) >> chance.choice([0, 40, 55, 61], view.shape)
    machine.restored()
    for _ in range(2):
        assert machine.run_frame() is None
    assert 800 < len(machine.samples()) < 1000


@pytest.mark.parametrize("writer", ["ld (hl),a : add hl,$0107", "ld d,h : ld e,l : inc de : ld bc,40 : ldir : inc hl"])
@pytest.mark.parametrize("resolution", [1, 2])
def test_a_layer_2_that_is_read_eight_rows_ahead_shows_each_write_in_time(writer, resolution):
    program = f"di : ld hl,$C000 : a: {writer} : ld a,h : or $E0 : and $FB : ld h,a : ld b,50 : b: djnz b : jr a"
    quick, slow = power_on(program), power_on(program)
    slow.m.host.never_hurry = 1
    for machine in (quick, slow):
        machine.ram[16 * 8192 : 26 * 8192] = np.random.default_rng(0).integers(0, 256, 10 * 8192)
        set_registers(machine, (nr.LAYER2_CONTROL, resolution << 4), (nr.DISPLAY_CONTROL, 0x80), (nr.MMU + 7, 25))
        set_registers(machine, (nr.CLIP_LAYER2, 0, 159, 0, 255), (nr.LAYER2_Y, 3))
        machine.probe.start(Level.INSTRUCTIONS)
    for stop in range(1000, 20_000, 1000):  # Python writes too, in the middle of a frame
        for machine in (quick, slow):
            machine.probe.stop_at(machine.probe.instructions + stop)
            machine.run_frame()
            machine.page(17)[:] = stop // 1000
        same_state(quick, slow)


@pytest.mark.parametrize(
    "block",
    [
        "ld bc,$FF5B : otir",  # to the sprites' patterns
        "ld bc,$243B : ld a,$54 : out (c),a : ld bc,$253B : otir",  # pages itself out
        "ld hl,$8010 : ld bc,$F0FE : indr",  # over itself
        "ld de,$7F80 : ld bc,$0400 : ldirx",  # over itself
        "ld de,$4000 : ld bc,$3000 : ldpirx",
        "ld a,7 : ld bc,$3000 : cpir",
    ],
)
def test_a_block_instruction_that_goes_round_in_place_does_what_single_steps_do(block):
    quick, stepped = (power_on(f"im 1 : ei : ld hl,$C000 : a: {block} : jr a") for _ in range(2))
    for machine in (quick, stepped):
        machine.poke(0xC000, random.Random(0).randbytes(0x4000))
    quick.run_frame()
    while stepped.step():
        pass
    same_state(quick, stepped)


def test_a_wait_is_still_skipped_after_a_long_stretch_of_work():
    machine = power_on("di : ld bc,9000 : a: dec bc : ld a,b : or c : jr nz,a : b: jr b")
    machine.probe.start(Level.INSTRUCTIONS)
    machine.run_frame()
    waited = machine.probe.instructions - 4 * 9000
    assert machine.m.probe.trailed - 4 * 9000 < waited // 8


@pytest.mark.parametrize("address", [0x0123, 0x2345])
def test_a_trap_is_met_when_its_rom_is_paged_back_in_the_middle_of_a_line(address):
    pages = "nextreg $50,{0} : nextreg $51,{0} : call {1}"
    machine = power_on(f"di : {pages.format(30, address)} : {pages.format(255, address)} : halt")
    machine.page(30)[address & 0x1FFF] = 0xC9
    machine.set_traps([address], memory.IN_PYTHON)
    assert machine._command(run.RUN) == run.TRAPPED
    assert (machine.cpu["pc"], machine.read_nextreg(nr.MMU)) == (address, 255)
