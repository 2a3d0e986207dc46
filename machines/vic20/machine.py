"""The VIC-20 as the rest of retrorun sees it."""

from collections.abc import Callable, Set
from fractions import Fraction
from functools import partial

import numpy as np

from machines import Error
from machines.chips import m6522
from machines.chips.m6502.core import RESET_VECTOR, WATCH_READ
from machines.chips.m6502.disassembler import disassemble
from machines.common.edges import Output
from machines.common.machine import SAMPLE_RATE, Access, Event, Instruction, Machine, Stop, View
from machines.common.record import I16, U16, U32, mirror, sparse
from machines.common.storage import Files, Medium, Storage
from machines.vic20 import bus, chance, faults, run, vic_sound, vic_video, views
from machines.vic20.art import Vic20Art
from machines.vic20.banking import Banking
from machines.vic20.controls import CONTROLS, JOYSTICK, KEYS
from machines.vic20.datasette import Datasette
from machines.vic20.dos import LAST_LOADED, Dos
from machines.vic20.image import DiskImage
from machines.vic20.lingering import linger
from machines.vic20.memory_map import PADDLES, MemoryMap
from machines.vic20.models import MODELS, PALETTE, Fitting
from machines.vic20.observing import Vic20Probe
from machines.vic20.serial import SerialBus
from machines.vic20.state import Vic20
from machines.vic20.tape import BlankTape, Tape
from machines.vic20.variables import Variables
from machines.vic20.vic import run_vic
from machines.vic20.volumes import FolderVolume, ImageVolume, Volume

_BOOTED = "booted"


class Vic20Machine(Machine):
    name = "vic20"
    controls = CONTROLS
    event_kinds = ("file",)  # its last byte was read
    colours = np.array([list(rgb.to_bytes(3)) for rgb in PALETTE], np.uint8)
    memory_size = 0x10000
    chip_addresses = range(bus.VIC, bus.COLOUR_RAM)
    chance_sources, chance_clocks = chance.SOURCES, range(len(chance.SOURCES))
    sound_registers = {
        10: "the bass voice",
        11: "the alto voice",
        12: "the soprano voice",
        13: "the noise",
        14: "the volume",
    }
    sound_levels = frozenset({14})
    decibels = -2

    def __init__(
        self, fitting: Fitting, disk: Medium | DiskImage, saves: dict[str, bytes | None], tape: Tape | None = None
    ) -> None:
        self.fitting = fitting
        self.model = model = MODELS[fitting.video]
        self.frame_rate = Fraction(model.clock, model.line_cycles * model.lines)
        self.pixel_aspect = model.pixel_aspect
        self.must_exit = fitting.debug_cartridge
        self.events = []
        if isinstance(disk, DiskImage):
            self.storage = Storage(Files(), saves)
            volume: Volume = ImageVolume(self.storage, disk, partial(self._tell, "notice"))
        else:
            self.storage = Storage(disk, saves)
            volume = FolderVolume(self.storage)
        self.state = sparse(Vic20)
        m: Vic20 = mirror(self.state)
        self.m = m
        self.memory, self.chance, self.dwell = m.memory, m.host.chance, m.host.dwell
        self.map = MemoryMap(m, fitting)
        self.pixels = m.video.pixels[: model.width * model.height].reshape(model.height, model.width)
        self.probe = Vic20Probe(m, model)
        self._variables = Variables(m)
        self.code_read = 0  # as `Host.code_read`, once it has been told of
        self.dos = Dos(self.storage, volume, m.serial.positions, self._tell)
        self._serial = SerialBus(m, self.storage, self.dos)
        self.datasette = Datasette(m, tape or BlankTape(), self.map, self._tell)
        self._banking = Banking(fitting.banked, self.memory, self.map, self.storage) if fitting.banked else None
        m.host.is_banked = self._banking is not None
        # All that reading a register can change lies before the memory.
        self._chips = self.state.view(np.uint8)[: self.memory.ctypes.data - self.state.ctypes.data]
        self._hits: list[Stop] = []
        self._in_frame = False
        self._reset()
        for via in (m.via1, m.via2):
            m6522.power_on(via)
        self.restored()

    # Running

    def run_frame(self) -> Stop | None:
        return self._run(False)

    def step(self) -> Stop | None:
        return self._run(True)

    def _run(self, stepping: bool) -> Stop | None:
        if self._hits:
            return self._hits.pop(0)
        host = self.m.host
        if not self._in_frame:
            host.sound_write_count = 0
            if _BOOTED in self.storage.volatile:
                self._tell("file", self.storage.volatile.pop(_BOOTED).decode(errors="replace"))
        while (reason := run.run_cpu(self.state, self.probe.counters, stepping)) != run.FRAME_OVER:
            self._run_vic(False)
            if stop := self._handle(reason, stepping):
                self._in_frame = True
                return stop
        self._sample_count = self._run_vic(True)
        self._in_frame = False
        if self.datasette.has_pulses:
            self.datasette.finish_frame()
        if self._banking:
            self._banking.finish_frame()
        if host.code_read != self.code_read:
            self.code_read = host.code_read
            self._tell("notice", faults.code_read(self.code_read))
        if self.must_exit:
            self._note_exit()
        if self.m.cpu.pc in faults.KEY_WAIT:
            faults.check_prompt(self.m, self.storage)
        return None

    def _run_vic(self, frame_over: bool) -> int:
        if self.dwell.row_count:
            linger(self.state, frame_over)
        return run_vic(self.state, frame_over, not self.is_unseen, not self.is_unheard)

    def _handle(self, reason: int, stepping: bool) -> Stop | None:
        host = self.m.host
        pc = host.instruction_at
        if reason == run.AT_TRAP:
            (self.datasette if pc in run.TAPE_TRAPS else self._serial).serve()
            self.map.show_vic()
            return Stop(Access.NONE, pc, pc) if stepping else None
        if reason == run.WROTE_CARTRIDGE:
            self._write_cartridge()
            return Stop(Access.NONE, self.m.cpu.pc, pc) if stepping and not host.hit_count else None
        if reason == run.LOG_FILLING:
            return None
        if reason == run.AT_WATCH:
            return Stop(Access.EXECUTE, pc, pc)
        if reason == run.ACCESSED_WATCH:
            hits, host.hit_count = host.hits[: host.hit_count].tolist(), 0
            self._hits = [
                Stop(Access.READ if hit >> 16 == WATCH_READ else Access.WRITE, hit & 0xFFFF, pc) for hit in hits
            ]
            return self._hits.pop(0)
        if reason == run.STEPPED:
            return Stop(Access.NONE, self.m.cpu.pc, pc)
        if reason == run.AT_UNKNOWN_ENTRY:
            raise faults.unknown_entry(self.m)
        raise faults.crash(self.m, self.fitting)

    def _write_cartridge(self) -> None:
        written, self.m.host.cartridge_write = self.m.host.cartridge_write, 0
        if self._banking and self._banking.write(written >> 8 & 0xFFFF, written & 0xFF):
            self._reset()

    def _reset(self) -> None:
        m = self.m
        m.cpu.pc = int.from_bytes(self.memory[RESET_VECTOR : RESET_VECTOR + 2], "little")
        m.cpu.sp, m.cpu.interrupt_disable = 0xFD, 1
        for via in (m.via1, m.via2):
            via.ier = via.ifr = via.acr = via.pcr = via.ddra = via.ddrb = via.interrupting = via.unserved_edge = 0

    def _note_exit(self) -> None:
        written = self.m.debug_exit
        self.exit_status = min(written - 1, 1) if written else None

    def announce(self, name: str) -> None:
        """Has the next frame tell of a file that was put in memory without the drive."""
        self.storage.volatile[_BOOTED] = self.storage.volatile[LAST_LOADED] = name.encode(errors="replace")

    def _tell(self, kind: str, text: str) -> None:
        self.events.append(Event(kind, text))

    def set_inputs(self, held: Set[str]) -> None:
        keys = [0] * 8
        for name in held & KEYS.keys():
            keys[KEYS[name][0]] |= 1 << KEYS[name][1]
        inputs = self.m.inputs
        inputs.keys[:] = keys
        inputs.joystick = sum({JOYSTICK.get(name, 0) for name in held})
        inputs.restore = "restore" in held

    def move_mouse(self, right: int, down: int) -> None:
        """Turns the first paddle and the second. Each starts at its left stop, 255, and reads 0 at its right."""
        paddles = self.memory[PADDLES]
        paddles[:] = [_within(at - turn, 0, 255) for at, turn in zip(paddles.tolist(), (right, down), strict=True)]

    @property
    def mouse_in_use(self) -> bool:
        """Whether the game has read the paddles."""
        return bool(self.m.host.paddles_read)

    @property
    def loading(self) -> bool:
        """Whether a program's own loader read the tape in the last frame, so that a player only waits."""
        return self.datasette.loading

    @property
    def paper(self) -> tuple[int, int, int, int]:
        return vic_video.window(self.m.video)

    @property
    def output(self) -> Output:
        return vic_sound.output_of(self.m.host.edges)

    def samples(self) -> I16:
        return self.m.sound.samples[: self._sample_count]

    def sound_writes(self) -> U32:
        return self.m.host.sound_writes[: self.m.host.sound_write_count]

    def sound_moments(self) -> U16:
        return self.m.host.sound_moments[: self.m.host.sound_write_count]

    # State

    def restored(self) -> None:
        """Also brings a doctored state within the bounds that the compiled code counts on."""
        model, m = self.model, self.m
        for name in ("line_cycles", "most_columns", "first_dot", "first_line", "width", "height"):
            setattr(m.video, name, getattr(model, name))
        m.video.ntsc = self.fitting.video == "ntsc"
        m.sound.cycle_length = (SAMPLE_RATE << 32) // model.clock
        self._variables.cpu.limit()
        frame = model.line_cycles * model.lines
        m.frame_start = start = _within(m.frame_start, 0, 1 << 60)
        m.frame_end = end = _within(m.frame_end, start + frame, start + frame + 2 * model.line_cycles)
        m.cpu.clock = clock = _within(m.cpu.clock, start, end + 32)
        for via in (m.via1, m.via2):  # the chips are a cycle behind just after a call to the drive
            via.clock = _within(via.clock, clock - 1, clock)
        m.sound.cycle = cycle = _within(m.sound.cycle, max(0, clock - start - 1), clock - start)
        m.video.cycle = cycle % model.line_cycles
        m.serial.count = _within(m.serial.count, 0, len(m.serial.buffer))
        host = m.host
        host.logged = host.hit_count = host.sound_write_count = host.passed_watch_at = host.unknown_entry = 0
        self.code_read = host.code_read = 0
        self._hits, self._in_frame, self._sample_count = [], False, m.sound.sample_count
        host.cartridge_write = host.odd_clock = 0
        host.jumps[:] = 0
        m.deck.clock = _within(m.deck.clock, clock - frame, clock) if m.deck.turning else 0
        self.datasette.feed()
        if self._banking:
            self._banking.mark()
        self.map.renew_system()
        self.map.show_vic()
        self.probe.restored()
        if self.must_exit:
            self._note_exit()

    def variables(self) -> dict[str, int]:
        return self._variables.read()

    def set_variable(self, name: str, value: int) -> None:
        self._variables.write(name, value)

    # Memory and the CPU

    def peek(self, address: int, count: int, bank: int | None = None) -> bytes:
        _refuse_bank(bank)
        data = bytearray(self.memory[address : address + count])
        for at in range(max(address, bus.VIC), min(address + count, bus.COLOUR_RAM)):
            if at < bus.VIAS and at & 15 not in (3, 4):
                data[at - address] = self.memory[at & 0xFF0F]
            else:
                before = self._chips.copy()
                data[at - address] = run.access_chip(self.state, at, -1) & 0xFF
                self._chips[:] = before
        return bytes(data)

    def poke(self, address: int, data: bytes, bank: int | None = None) -> None:
        _refuse_bank(bank)
        for at, value in zip(range(address, self.memory_size), data, strict=False):
            if self.map.is_ram(at):
                self.memory[at] = value
            elif bus.VIC <= at < bus.EXPANSION_IO:
                run.access_chip(self.state, at, value)
                run_vic(self.state, False, True, True)
            elif self._banking:
                run.access_chip(self.state, at, value)
                self._write_cartridge()
        self.map.show_vic()

    def watch(self, address: int, access: Access) -> None:
        self.map.watch(address, access)

    def bank_at(self, address: int) -> int | None:
        return None

    def disassemble(self, address: int) -> Instruction:
        return disassemble(address, b"".join(self.peek((address + offset) & 0xFFFF, 1) for offset in range(3)))

    def shown_bytes(self) -> bytes:
        return views.shown_bytes(self.m)

    def art_memory(self) -> Vic20Art:
        return Vic20Art(self.m, self.colours, self.pixels)

    def views(self) -> dict[str, Callable[[], View]]:
        return {
            "characters": partial(views.characters, self.m, self.colours),
            "screen text": partial(views.screen_text, self.m),
            "registers": partial(views.registers, self.m),
        }


def _within(value: int, least: int, most: int) -> int:
    return min(max(value, least), most)


def _refuse_bank(bank: int | None) -> None:
    if bank:
        raise Error(f"the VIC-20 has no bank {bank}. Give the address alone.")
