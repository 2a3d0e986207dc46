"""The Next as the rest of retrorun sees it."""

from collections.abc import Callable, Iterable, Sequence, Set
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from machines import Error
from machines.chips.z80 import disassembler
from machines.chips.z80.names import LARGEST, CpuRegisters
from machines.common.edges import Output
from machines.common.machine import Access, Event, Instruction, Machine, Stop, View
from machines.common.record import I16, U8, U16, U32, mirror, sparse
from machines.common.storage import Medium, Storage
from machines.next import chance, divmmc, inputs, memory, paging, raster, run, schedule, tape, views
from machines.next import nextregs as nr
from machines.next.art import NextArt
from machines.next.controls import CONTROLS
from machines.next.observing import NextProbe
from machines.next.reset import make_safe, reset
from machines.next.rom import dot, services
from machines.next.sd import commands
from machines.next.sd.made_up import MadeUpCard
from machines.next.sd.streams import Streams
from machines.next.sound import names
from machines.next.sound.output import output_of
from machines.next.state import BY_RESET, PAGE_SIZE, RAM_START, Board

_PAGE_COUNTS = {"2mb": paging.PAGES, "1mb": 96}
_NEXTREG_NAMES = [f"nextreg.{register:02x}" for register in range(256)]
_LEAST_CALL_CLOCKS = 32  # so that a frame holds only so many esxDOS calls


class Next(Machine):
    """Powered on, with the CPU at address 0 and every palette black. `rom` is 16K, and is in all four ROM banks."""

    name = "next"
    controls = CONTROLS
    event_kinds = ("file",)  # its last byte was read
    pixel_aspect = Fraction(1, 2)
    decibels = 6
    colours = views.COLOURS
    memory_size = 0x10000
    chip_addresses = range(0)
    chance_sources, chance_clocks = chance.SOURCES, range(chance.RASTER, len(chance.SOURCES))
    sound_registers, sound_levels = names.NAMES, names.LEVELS

    def __init__(self, rom: bytes, storage: Storage, video: str = "50hz", ram: str = "2mb") -> None:
        self.state = sparse(Board)
        self.storage = storage
        self.events = []
        m: Board = mirror(self.state)
        self.m, self._host = m, m.host
        self.cpu = CpuRegisters(m.cpu)
        self.probe = NextProbe(m)
        self.page_count = _PAGE_COUNTS[ram]
        self.ram = m.sram[RAM_START:]
        # For a few bytes, these are several times as quick as NumPy's views.
        self.sram = m.sram.data
        self.read_offsets, self.write_offsets = m.host.read_offsets.data, m.host.write_offsets.data
        self.pixels = m.pixels.view("<u2")

        self.sectors: commands.Sectors = Streams(storage, self._loaded)
        self.deck: tape.Deck | None = None
        self.card: MadeUpCard | None = None

        self._put_rom(paging.ROM_START, rom)
        self.rom_traps = m.host.rom_traps  # to read. `set_traps` changes it
        self.chance, self.dwell = m.host.chance, m.host.dwell
        self.has_builtin_rom = False
        self._had_system = -1
        m.host.marks[:PAGE_SIZE] = memory.DIVMMC_TRAP
        m.paging.missing_pages = paging.PAGES - self.page_count
        m.nextregs[nr.PERIPHERAL_1] = nr.RESET_VALUES[nr.PERIPHERAL_1] | schedule.SIXTY_HERTZ * (video == "60hz")
        reset(self.state, m)
        self._command(run.BEGIN_FRAME)
        self.restored()

    def _put_rom(self, place: int, rom: bytes) -> None:
        self.m.sram[place:][: len(rom)] = np.frombuffer(rom, np.uint8)

    def insert_system(self, divmmc_rom: bytes, multiface_rom: bytes, files: Medium, game_files: list[str]) -> None:
        """Does the firmware's work, for a machine that was given NextZXOS's 64K ROM. The card is made of both sets."""
        self._put_rom(paging.DIVMMC_ROM, divmmc_rom)
        self._put_rom(paging.MULTIFACE_ROM, multiface_rom)
        self.sectors = self.card = MadeUpCard(self.storage, files, self._loaded)
        self.card.insert(game_files)
        self.sees_new_saves = False
        self.m.paging.has_system = 1
        reset(self.state, self.m)
        self.restored()

    def insert_tape(self, blocks: Sequence[tape.Block]) -> None:
        if not blocks:
            return
        self.deck = tape.Deck(self, blocks)
        basic_roms = (3 * paging.ROM_SIZE, paging.ALTERNATE_ROM_START + paging.ROM_SIZE) if self.card else (0,)
        for start in basic_roms:
            self.set_traps([start + address for address in (*tape.LOAD_ENTRIES, tape.SAVE_ENTRY)], memory.IN_PYTHON)

    def watch_for_crashes(self) -> None:
        """From now on, reaching address 0 of any ROM by accident is a failure."""
        starts = np.flatnonzero(self.rom_traps[:: paging.ROM_SIZE] == 0)
        self.set_traps(starts * paging.ROM_SIZE, memory.IN_PYTHON)

    def set_traps(self, places: Sequence[int] | NDArray[np.intp], kind: int) -> None:
        """Before the CPU runs one of these places in the ROMs, `services` is called."""
        at = np.asarray(places, np.intp)
        self.rom_traps[at] = kind
        self._host.marks[at % paging.ROM_SIZE] |= memory.ROM_TRAP

    @property
    def is_at_trap(self) -> bool:
        place = self.read_offsets[self.cpu["pc"] >> 13] + self.cpu["pc"]
        return place < len(self.rom_traps) and self.rom_traps[place] == memory.IN_PYTHON

    def _loaded(self, name: str) -> None:
        if self.card:
            self.m.clock += int(self.storage.delay * self.clocks_per_frame)
        self.events.append(Event("file", name))

    def _command(self, what: int, address: int = 0, value: int = 0) -> int:
        return run.command(self.state, self.probe.counters, what, address, value)

    # Running

    def run_frame(self) -> Stop | None:
        return self._run(run.RUN)

    def step(self) -> Stop | None:
        return self._run(run.STEP)

    def _run(self, how: int) -> Stop | None:
        if "loaded" in self.storage.volatile:  # the loader's word of the program that it put in memory
            self.events.append(Event("file", self.storage.volatile.pop("loaded").decode(errors="replace")))
        self._host.is_unseen, self._host.is_unheard = self.is_unseen, self.is_unheard
        while True:
            pc = self.cpu["pc"] if how == run.STEP else 0
            outcome = run.command(self.state, self.probe.counters, how, 0, 0)
            if outcome == run.FRAME_ENDED:
                self._end_frame()
                return None
            if outcome == run.CARD_WAITS:
                commands.serve(self.m.sd, self.sectors)
                continue
            if outcome == run.WATCHED:
                return Stop(Access(self._host.hit_access), self._host.hit_address, self._host.hit_pc)
            if outcome == run.TRAPPED and not self._serve_trap():
                continue
            if outcome == run.RESET:
                if self.has_builtin_rom:
                    self.events.append(Event("notice", "The game reset the machine. With no system, that ends it."))
                reset(self.state, self.m, self._host.reset_wanted)
                stop_at = self.m.probe.stop_at
                self.restored()
                self.probe.stop_at(stop_at)
            if outcome == run.STEPPED and how == run.RUN:
                return Stop(Access.NONE, self.cpu["pc"], self._host.hit_pc)
            if how == run.STEP:
                return Stop(Access.NONE, self.cpu["pc"], pc)

    def _end_frame(self) -> None:
        if self._host.frame_clocks != self.clocks_per_frame:
            self._follow_timing()
        if self.deck:
            self.deck.turn()
        if self.card and self.card.has_news:
            self.card.update_saves()

    def _serve_trap(self) -> bool:
        """False if the call was left to the ROM."""
        address = self.cpu["pc"]
        clocks = (services.serve_system if self._had_system else services.serve)(self, self.deck)
        if clocks is None:
            return False
        self.m.clock += max(clocks, _LEAST_CALL_CLOCKS)
        self._host.trap_passed = self._host.watch_passed = 0
        if self.m.came_from != BY_RESET:
            self.m.came_from = address
        if self.probe.level:
            self._command(run.SETTLE)
        return True

    @property
    def clock(self) -> int:
        """28 MHz clocks since the frame began."""
        return self.m.clock

    def _follow_timing(self) -> None:
        """A program can change between 50 and 60 Hz, and between the timings of four models."""
        self.clocks_per_frame = self._host.frame_clocks
        self.frame_rate = Fraction(raster.CLOCKS_PER_SECOND, self.clocks_per_frame)

    def _follow_system(self) -> None:
        """With NextZXOS the DivMMC pages itself in. Without it, Python serves esxDOS's calls and dot commands."""
        self._had_system = has_system = self.m.paging.has_system != 0
        marks = self._host.marks[: paging.ROM_SIZE]
        marks &= 0xFF ^ memory.DIVMMC_ENTRY
        marks[(divmmc.ENTRIES >= 0) & has_system] |= memory.DIVMMC_ENTRY
        self.rom_traps[paging.DIVMMC_ROM :][:PAGE_SIZE] = memory.TIMELESS if has_system else memory.IN_PYTHON
        self.set_traps([services.ERROR_RESTART, dot.BACK_FROM_ROM], 0 if has_system else memory.IN_PYTHON)

    def restored(self) -> None:
        make_safe(self.m)
        if self.m.paging.has_system != self._had_system:
            self._follow_system()
        if self.m.paging.missing_pages or not self._had_system:
            self.m.sram[paging.LAST_PAGE if self.m.paging.missing_pages else paging.MULTIFACE_ROM :][:PAGE_SIZE] = 0xFF
        host = self._host
        host.watch_passed = host.trap_passed = host.reset_wanted = host.sound_write_count = 0
        self._command(run.REBUILD)
        self.probe.restored()
        self._follow_timing()

    # Input and output

    def set_inputs(self, held: Set[str]) -> None:
        def bits(names: Iterable[str]) -> int:
            return sum(1 << bit for bit, name in enumerate(names) if name in held)

        wires = self.m.inputs
        wires.matrix, wires.extended_keys = inputs.matrix(held), bits(inputs.EXTENDED_KEYS)
        wires.pad, wires.mouse_buttons = bits(inputs.PAD_BITS), bits(inputs.MOUSE_BITS)
        wires.second_pad = bits(inputs.SECOND_PAD_BITS)
        if "nmi" in held and not wires.nmi_button:
            self._command(run.PRESS_NMI)
        wires.nmi_button = "nmi" in held

    def move_mouse(self, right: int, down: int) -> None:
        wires = self.m.inputs
        wires.mouse_x, wires.mouse_y = wires.mouse_x + right & 0xFF, wires.mouse_y - down & 0xFF

    @property
    def loading(self) -> bool:
        return bool(self.deck and self.deck.is_playing)

    @property
    def paper(self) -> tuple[int, int, int, int]:
        return 64, 32, 512, 192

    @property
    def output(self) -> Output:
        return output_of(self.m)

    def samples(self) -> I16:
        return self.m.sound.samples[: self.m.sound.sample_count]

    def sound_moments(self) -> U16:
        return self._host.sound_moments[: self._host.sound_write_count]

    def sound_writes(self) -> U32:
        return self._host.sound_writes[: self._host.sound_write_count]

    def art_memory(self) -> NextArt:
        return NextArt(self.state, self.m)

    def views(self) -> dict[str, Callable[[], View]]:
        return views.views(self.state, self.m)

    # Registers and ports. No time passes.

    def read_nextreg(self, register: int) -> int:
        self._command(run.READ_NEXTREGS, int(register), 1)
        return int(self._host.readback[register])

    def write_nextreg(self, register: int, value: int) -> None:
        self._command(run.WRITE_NEXTREG, int(register) & 0xFF, int(value) & 0xFF)

    def read_port(self, port: int) -> int:
        return self._command(run.READ_PORT, int(port) & 0xFFFF)

    def write_port(self, port: int, value: int) -> None:
        self._command(run.WRITE_PORT, int(port) & 0xFFFF, int(value) & 0xFF)

    def variables(self) -> dict[str, int]:
        self._command(run.READ_NEXTREGS, 0, 256)
        registers = dict(zip(_NEXTREG_NAMES, self._host.readback.tolist(), strict=True))
        return {f"cpu.{name}": self.cpu[name] for name in LARGEST} | registers

    def set_variable(self, name: str, value: int) -> None:
        chip, _, register = name.partition(".")
        largest = LARGEST[register] if chip == "cpu" else 0xFF
        if not 0 <= value <= largest:
            raise Error(f"{name} takes a value from 0 to {largest}, not {value}.")
        if chip != "cpu":
            self.write_nextreg(int(register, 16), value)
            return
        self.cpu[register] = value
        if register == "pc":
            self.cpu["halted"] = 0

    # Memory

    def page(self, number: int) -> U8:
        """A writable view of 8K of RAM."""
        if not 0 <= number < self.page_count:
            raise Error(f"there is no page {number}: this Next has pages 0 to {self.page_count - 1}.")
        return self.ram[number * PAGE_SIZE :][:PAGE_SIZE]

    def _pieces(self, offsets: memoryview, address: int, count: int, bank: int | None) -> list[memoryview]:
        """The memory at these addresses, slot by slot. With a bank, it runs on into the pages after that one."""
        pieces, first_slot = [], address // PAGE_SIZE
        while count > 0:
            room = PAGE_SIZE - address % PAGE_SIZE
            size = count if count < room else room
            if bank is None or (bank >= paging.PAGES and bank == self.bank_at(address)):
                place = offsets[address >> 13 & 7] + (address & 0xFFFF)
                pieces.append(self.sram[place : place + size])
            else:
                pieces.append(self.page(bank + address // PAGE_SIZE - first_slot).data[-room:][:size])
            address, count = address + size, count - size
        return pieces

    def peek(self, address: int, count: int, bank: int | None = None) -> bytes:
        return b"".join(self._pieces(self.read_offsets, address, count, bank))

    def poke(self, address: int, data: bytes, bank: int | None = None) -> None:
        done = 0
        for piece in self._pieces(self.write_offsets, address, len(data), bank):
            piece[:] = data[done : (done := done + len(piece))]

    def bank_at(self, address: int) -> int | None:
        return paging.page_of(self.read_offsets[address >> 13 & 7] + (address & 0xFFFF))

    # Debugging

    def watch(self, address: int, access: Access) -> None:
        marks, data, wanted = self._host.marks.data, memory.READ | memory.WRITE, int(access)
        self._host.data_watches += bool(wanted & data) - bool(marks[address] & data)
        marks[address] = marks[address] & ~(data | memory.EXECUTE) | wanted

    def disassemble(self, address: int) -> Instruction:
        return disassembler.disassemble(self.peek(address, disassembler.LONGEST), address)
