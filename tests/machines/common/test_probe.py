"""The probe, on both machines that have a CPU."""

import random

import numpy as np
import pytest

from machines.common.machine import Access
from machines.common.probe import slips
from machines.common.probe.reading import INTERRUPTS, Entered, Level, Spot
from machines.common.record import fields, mirror, sparse
from machines.common.storage import Files
from machines.next import nextregs as nr
from machines.vic20.machine import Vic20Machine
from machines.vic20.models import MODELS, Fitting
from machines.vic20.observing import Vic20Probe
from machines.vic20.state import Vic20
from retrorun.session.states import copy_record, restore_record
from tests.machines.next.bench import START, assemble, power_on, same_state, wild_machine
from tests.machines.next.test_machine import IDLE_PROGRAMS
from tests.machines.vic20.making import boot, machine_code, program

CODE = 0x1000


def vic20(source):
    """With no ROM. Its labels are in `.at`, and `irq` takes interrupts."""
    built = machine_code(source, CODE)
    vectors = b"".join(address.to_bytes(2, "little") for address in (0, CODE, built.labels.get("irq", 0)))
    machine = Vic20Machine(Fitting("pal", "none", {0xFFFA: vectors}), Files(), {})
    machine.poke(CODE, built.code)
    machine.at = built.labels
    machine.probe.start(Level.CYCLES)
    return machine


def spectrum(source, speed=0, level=Level.CYCLES):
    machine = power_on(source, speed)
    machine.write_nextreg(nr.MMU, 30)
    machine.poke(0x38, assemble("ld ($9000),sp : ei : ret"))
    machine.cpu["hl"] = 0x1234
    machine.probe.start(level)
    return machine


def frames(machine, count):
    for _ in range(count):
        while machine.run_frame():
            pass


def entries_at(machine, address):
    machine.watch(address, Access.EXECUTE)
    assert machine.run_frame() or machine.run_frame()
    machine.watch(address, Access.NONE)
    return [call.entry.address for call in machine.probe.call_stack()]


def by_start(machine):
    totals = {}
    for node in machine.probe.tree().values():
        totals[node.start.address] = totals.get(node.start.address, 0) + np.array([node.calls, node.cycles])
    return {address: tuple(total) for address, total in totals.items()}


def test_a_6502_loop_takes_the_cycles_of_the_data_sheet():
    machine = vic20("jsr delay | jsr delay | jmp end | delay: ldx #10 | loop: dex | bne loop | rts")
    frames(machine, 1)
    counts, loop = machine.probe.counts(), machine.at["loop"]
    assert counts[Spot(loop, None)] == (20, 20 * 2) and counts[Spot(loop + 1, None)] == (20, 2 * (9 * 3 + 2))
    assert by_start(machine)[machine.at["delay"]] == (2, 2 * (2 + 10 * 2 + 9 * 3 + 2 + 6))
    assert machine.probe.cycles == machine.probe.clock == sum(count.cycles for count in counts.values())
    # It takes the first rounds of a wait for work.
    assert 0 <= machine.probe.cycles - machine.probe.waiting - (2 * (6 + 57) + 3) <= 2 * 3


@pytest.mark.parametrize(("speed", "waits"), [(0, 0), (2, 0), (3, 2 + 2 * 10 + 3)])
def test_a_z80_loop_takes_the_t_states_of_the_data_sheet(speed, waits):
    machine = spectrum("call delay : di : halt : delay: ld b,10 : a: djnz a : ret", speed)
    frames(machine, 1)
    assert by_start(machine)[START + 5] == (1, 7 + 9 * 13 + 8 + 10 + waits)
    assert machine.probe.counts()[Spot(START + 7, 4)].runs == 10
    assert machine.probe.cycles == machine.probe.clock >> 3 - speed
    assert machine.probe.cycles - machine.probe.waiting == 17 + 142 + 8 + (waits and waits + 5)


def test_the_same_address_in_two_banks_is_counted_apart():
    machine = spectrum("nextreg $56,40 : call $C000 : nextreg $56,41 : call $C000 : call $C000 : halt")
    machine.page(40)[0] = machine.page(41)[0] = 0xC9
    frames(machine, 1)
    assert [machine.probe.counts()[Spot(0xC000, bank)] for bank in (40, 41)] == [(1, 10), (2, 20)]


@pytest.mark.parametrize("source", IDLE_PROGRAMS)
@pytest.mark.parametrize(("speed", "level"), [(0, Level.CYCLES), (3, Level.CYCLES), (3, Level.INSTRUCTIONS)])
def test_what_the_next_skips_is_counted_as_if_it_had_run(source, speed, level):
    quick, slow, unobserved = (spectrum(source, speed, each) for each in (level, level, Level.OFF))
    slow.m.host.never_hurry = 1
    for machine in (quick, slow, unobserved):
        frames(machine, 3)
    same_state(quick, unobserved)
    ours, theirs = quick.probe, slow.probe
    assert (ours.instructions, ours.cycles, ours.counts()) == (theirs.instructions, theirs.cycles, theirs.counts())
    assert by_start(quick) == by_start(slow) and ours.last_instructions(300) == theirs.last_instructions(300)
    assert abs(ours.waiting - theirs.waiting) <= ours.cycles // 100


def test_the_next_still_skips_while_observed():
    probe = (machine := spectrum("di : a: jr a", 3)).probe
    frames(machine, 1)
    assert probe.instructions > 10 * machine.m.probe.trailed


def busy_vic20(folder):
    source = "loop: lda #65 | jsr $ffd2 | .byte $a7, 0 | ldx #40 | wait: dex | bne wait | jmp loop"
    return boot(folder, program(source)).machine


MACHINES = [busy_vic20, *(lambda _, seed=seed: wild_machine(seed) for seed in range(3))]
MACHINES += [lambda _, source=source: spectrum(source, 3, Level.OFF) for source in IDLE_PROGRAMS[1::2]]


@pytest.mark.parametrize("make", MACHINES)
def test_observing_changes_nothing(make, tmp_path):
    observed, alone = make(tmp_path), make(tmp_path)
    observed.probe.start(Level.CYCLES)
    for machine in (observed, alone):
        frames(machine, 3)
    same_state(observed, alone)
    assert observed.probe.instructions and not alone.probe.instructions
    assert observed.probe.clock == alone.probe.clock


COPYING = "again: ld hl,$9000 : ld de,$a000 : ld bc,300 : inc (hl) : ldir : jr again"


@pytest.mark.parametrize("make", [*MACHINES, lambda _: spectrum(COPYING, 3, Level.OFF)])
def test_each_way_of_counting_gives_the_same_counts(make, tmp_path):
    profiled, counted, in_part = machines = [make(tmp_path) for _ in range(3)]
    profiled.probe.start(Level.CYCLES)
    frames(profiled, 3)
    places = profiled.probe.places_run()
    for machine in (counted, in_part):
        machine.probe.start(Level.INSTRUCTIONS)
    overlooked = np.isin(np.arange(0x10000), profiled.probe.addresses(places[::2]))
    in_part.probe.overlook(overlooked)
    some = places[~overlooked[profiled.probe.addresses(places)]]
    for machine in machines[1:]:
        frames(machine, 3)
        same_state(machine, profiled)
    assert counted.probe.instructions == profiled.probe.instructions
    assert counted.probe.last_instructions(50) == profiled.probe.last_instructions(50)
    assert counted.probe.runs(places).tolist() == profiled.probe.runs(places).tolist()
    assert in_part.probe.runs(some).tolist() == profiled.probe.runs(some).tolist()


@pytest.mark.parametrize("make", MACHINES)
def test_stopping_at_a_count_is_the_same_as_stepping_there(make, tmp_path):
    run, stepped = make(tmp_path), make(tmp_path)
    chance = random.Random(1)
    for machine in (run, stepped):
        machine.probe.start(Level.CALLS)
    for steps in [1, 2, *(chance.randrange(1, 700) for _ in range(16))]:
        run.probe.stop_at(run.probe.instructions + steps)
        if not any(run.run_frame() for _ in range(3)):
            break  # it has halted for good
        for _ in range(steps):
            assert any(stepped.step() for _ in range(3))
        assert run.probe.instructions == stepped.probe.instructions and run.probe.clock == stepped.probe.clock
        assert run.probe.call_stack() == stepped.probe.call_stack()
        assert run.probe.last_instructions(50) == stepped.probe.last_instructions(50)
    assert run.probe.instructions > 100


def test_the_count_and_the_stack_are_rewound_but_not_saved():
    machine = vic20("jsr outer | outer: jsr inner | inner: inc 0 | jmp inner")
    frames(machine, 1)
    probe, record = machine.probe, copy_record(machine.state)
    before = probe.instructions, probe.clock, probe.call_stack(), probe.last_instructions(9)
    frames(machine, 1)
    restore_record(machine.state, record)
    machine.restored()
    assert (probe.instructions, probe.clock, probe.call_stack(), probe.last_instructions(9)) == before
    assert len(before[2]) == 2 and not any(name.startswith("probe") for name in fields(machine.state))


@pytest.mark.parametrize(
    ("trick", "stack"),
    [
        ("jsr here", "here inner outer"),
        ("jmp here", "inner outer"),
        ("pla | pla | jmp here", "outer"),
        ("lda #>[here-1] | pha | lda #<[here-1] | pha | rts", "inner outer"),
        ("pla | clc | adc #3 | pha | rts", "outer"),  # it returns past the `jmp end`
        ("ldx #$ff | txs | jsr here", "here"),
        ("pla | pla | rts", ""),
    ],
)
def test_the_6502s_stack_tricks(trick, stack):
    machine = vic20(f"jsr outer | jmp here | outer: jsr inner | jmp end | jmp here | inner: {trick} | nop | here: nop")
    assert entries_at(machine, machine.at["here"]) == [machine.at[name] for name in stack.split()]


@pytest.mark.parametrize(
    ("trick", "depth"),
    [
        ("xor a : ret nz : call nz,outer : jp here", 2),
        ("ld hl,here : push hl : ret", 2),
        ("pop hl : jp (hl)", 1),
        ("pop ix : jp (ix)", 1),
        ("pop hl : push bc : push hl : ret", 1),
        ("reti", 1),
        ("ld sp,$E000 : push hl : call leaf : jp b : b: ld sp,$BFEC : jp here", 2),
        ("ld sp,$BFEE : ret", 0),
    ],
)
def test_the_z80s_stack_tricks(trick, depth):
    machine = spectrum(f"call outer : here: halt : outer: call inner : jr here : leaf: ret : inner: {trick}")
    assert entries_at(machine, START + 3) == [START + 10, START + 4][2 - depth :]


def test_an_interrupt_is_a_frame_of_its_own_and_its_time_is_not_the_callers():
    start = "lda #$40 | sta $912b | lda #$c0 | sta $912e | lda #9 | sta $9125 | cli | jsr spin"
    machine = vic20(f"{start} | spin: inc 0 | jmp spin | irq: jsr clear | rti | clear: bit $9124 | rts")
    at = machine.at
    assert entries_at(machine, at["clear"]) == [at["clear"], at["irq"], at["spin"]]
    assert [call.is_interrupt for call in machine.probe.call_stack()] == [False, True, False]
    assert entries_at(machine, at["spin"]) == [at["spin"]]
    (handler,) = (node for node in machine.probe.tree().values() if node.parent == INTERRUPTS)
    assert (handler.entered, handler.calls, handler.cycles) == (Entered.INTERRUPT, 1, 7 + 6 + 6)


def test_recursion_deeper_than_the_stack_that_is_kept():
    machine = spectrum("ld hl,600 : call a : halt : a: dec hl : ld a,h : or l : call nz,a : ret")
    assert len(entries_at(machine, START + 13)) == 256
    assert entries_at(machine, START + 6) == []


@pytest.mark.parametrize(
    ("loop", "is_wait"),
    [
        ("lda $9004 | cmp #200 | bne loop", True),
        ("jsr scan | jsr scan | jmp loop | scan: ldx #8 | row: lda $9121 | sta 9 | dex | bne row | rts", True),
        ("inx | bne loop | iny | jmp loop", False),
        ("inc 0 | lda #0 | beq loop", False),
    ],
)
def test_a_loop_that_changes_nothing_is_waiting(loop, is_wait):
    machine = vic20(f"loop: {loop}")
    frames(machine, 2)
    assert machine.probe.waiting > 0.98 * machine.probe.cycles if is_wait else machine.probe.waiting == 0
    samples = machine.probe.samples(machine.probe.frame_start // 2, machine.probe.frame_start - 400)
    assert ((samples < 0) == is_wait).all()


def test_slips_can_be_set_with_the_compiled_code_run_as_python(monkeypatch):
    monkeypatch.setattr("machines.common.probe.helm.set_slips", slips.set_slips.__wrapped__)
    probe = Vic20Probe(mirror(sparse(Vic20)), MODELS["pal"])
    probe.helm.slip(slips.slip_at_once(3))
    assert probe.counters[0].helm.slips[0].tolist() == [0, 3]
