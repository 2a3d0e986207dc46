"""The engine as a machine."""

from collections.abc import Callable, Set
from fractions import Fraction
from functools import cached_property

import numpy as np

from machines import Error, Failure
from machines.common.debugging import ScriptLine
from machines.common.edges import Output
from machines.common.machine import Access, Machine, Stop, View
from machines.common.record import I16, U8, U32, mirror, numbers_of, place_of, power_on
from machines.common.storage import Storage
from machines.gorgon import frame, keyboard
from machines.gorgon.colours import RGBI, vga_colours
from machines.gorgon.files import GameFiles
from machines.gorgon.opcodes import INSTRUCTIONS, ITEMS, SEGMENTS, Op
from machines.gorgon.player import Prompt
from machines.gorgon.script import Script
from machines.gorgon.services import Services
from machines.gorgon.speaker import LEAST_DIVISOR
from machines.gorgon.state import FRAME_RATE, SLOTS, SPRITE_REGISTERS, SPRITES, VGA, Engine, Media, Speaker
from machines.gorgon.variables import Variables
from machines.gorgon.vm import MOST_WORK, Request

_FRAME_DONE, _LINE = Request.FRAME_DONE.value, Request.LINE.value
_REDRAWN, _DIVISOR = place_of(Media, "redrawn"), place_of(Speaker, "divisor")
_FAULTS: dict[int, str] = {
    Request.ENDLESS: f"an endless loop: {MOST_WORK:,} steps in one frame. A loop that lasts must have a `wait` in it.",
    Request.OUTSIDE_CODE: "it jumped outside its code. Build the script again.",
    Request.BAD_STACK: "the stack of 256 values ran over or under. Simplify the line, or build the script again.",
    Request.DIVISION_BY_ZERO: "division by zero.",
}


def _line(script: Script, offset: int) -> list[ScriptLine]:
    event, line = script.event_at(offset), script.line_at(offset)
    return (
        [ScriptLine(script.name, script.event_name(event), *line[1:], offset == event.offset)] if event and line else []
    )


class Gorgon(Machine):
    name = "gorgon"
    controls = keyboard.CONTROLS
    event_kinds = ("room",)  # it was entered
    frame_rate = Fraction(FRAME_RATE)
    pixel_aspect = Fraction(5, 6)
    decibels = -8

    def __init__(self, storage: Storage, files: GameFiles, mode: int, *, map_at_feet: bool = False) -> None:
        self.storage = storage
        self.state = power_on(Engine)
        m: Engine = mirror(self.state)
        self.m = m
        m.display.mode, m.map_at_feet = mode, map_at_feet
        self.events = []
        self.services = services = Services(self.state, m, storage, files, self.events)
        self.pixels, self.colours = (m.display.rgb18, vga_colours()) if mode == VGA else (m.display.rgbi, RGBI)
        player = Prompt(services)
        self._requests: dict[int, Callable[[], None]] = {
            Request.KEY: player.press_key,
            Request.CONSOLE: services.screen.compose,
            Request.ANSWER: player.answer,
            Request.RESTORE: player.finish_restoring,
            Request.ARRIVE: services.arrive,
        }
        self._media, self._keyboard = services.loaded.record, m.keyboard
        self._samples, self._writes = m.speaker.samples, m.speaker.writes
        self._speaker = m.speaker
        self._loaded = services.loaded.media
        self._loaded_numbers, self._speaker_numbers = numbers_of(self._loaded), numbers_of(m.speaker)
        self._failure = ""

    def run_frame(self) -> Stop | None:
        if self._failure:
            raise Failure(self._failure)
        while (request := frame.run(self.state, self._media)) != _FRAME_DONE:
            if request == _LINE:
                return Stop(Access.NONE, self.m.vm.instruction, self.m.vm.instruction)
            try:
                self._serve(request)
            except Error as error:
                vm = self.m.vm
                self._failure = f"{self.services.script.place(vm.instruction)}: {error}" if vm.depth > 0 else str(error)
                raise Failure(self._failure) from None
        self.redrawn = self._loaded_numbers[_REDRAWN] != 0
        self.sound_key = self._speaker_numbers[_DIVISOR] < LEAST_DIVISOR  # silence is always the same
        return None

    def _serve(self, request: int) -> None:
        if request < _FRAME_DONE:
            self.services.carry_out(request)
        elif request in self._requests:
            self._requests[request]()
        else:
            raise Error(_FAULTS.get(request) or self._bad_argument())
        self._note_exit()

    def _note_exit(self) -> None:
        self.exit_status = self.m.exit_status if self.m.exited else None

    def _bad_argument(self) -> str:
        op = Op(self.services.script.code[self.m.vm.instruction])
        name, parameters, _ = INSTRUCTIONS[op]
        arguments = self.m.vm.arguments.tolist()[: len(parameters)]
        if op == Op.DATA:
            return f"the script's arrays have no entry {arguments[0]}."
        if name.startswith("item."):
            limits = f"items go from 0 to {ITEMS - 1}"
        elif op != Op.IMAGE and not 0 <= arguments[0] < SPRITES:
            limits = f"sprites go from 0 to {SPRITES - 1}"
        elif not 0 <= (slot := arguments[0 if op == Op.IMAGE else 1]) < SLOTS:
            limits = f"slots go from 0 to {SLOTS - 1}"
        else:
            held = self._loaded.slots[slot]
            limits = f"slot {slot} holds {held.image_count} images in {held.sequence_count} sequences"
        return f"{name} {','.join(map(str, arguments))}: {limits}."

    def set_inputs(self, held: Set[str]) -> None:
        keyboard.set_held(self._keyboard, held)

    @property
    def output(self) -> Output:
        return Output(self._loaded.edges, gain=1, high_pass=1 / 512)

    def samples(self) -> I16:
        return self._samples

    def sound_writes(self) -> U32:
        """The timer's divisor, or 0 as the gate shuts."""
        return self._writes[: self._speaker.write_count]

    @cached_property
    def _variables(self) -> Variables:
        return Variables(self.services)

    def variables(self) -> dict[str, int]:
        return self._variables.read()

    def set_variable(self, name: str, value: int) -> None:
        self._variables.write(name, value)

    def restored(self) -> None:
        self._failure = ""
        self._note_exit()
        self.services.reload()
        self._loaded.has_stopped = int(self.m.in_frame != 0)

    def stop_at_lines(self) -> None:
        self._loaded.stops_at_lines = 1

    def script_lines(self) -> list[ScriptLine]:
        files = self.services.files
        scripts = [files.script(name) for name in files.names() if name.endswith(".CNS")]
        return [line for script in scripts for offset in script.line_starts() for line in _line(script, offset)]

    def script_stack(self) -> list[ScriptLine]:
        vm, scripts = self.m.vm, self.services.loaded.scripts
        calls = vm.calls[: max(vm.depth, 0)][::-1]
        # A caller stands just after its call, and a waiting event just after its `wait`.
        is_before = [self._loaded.has_stopped != 0 or bool(self._failure), *[False] * len(calls)]
        return [
            line
            for call, before in zip(calls, is_before, strict=False)
            for line in _line(scripts[(call.segment & 15) % SEGMENTS], vm.instruction if before else call.pc - 1)
        ]

    def views(self) -> dict[str, Callable[[], View]]:
        return {
            "map": lambda: self._priority_view(self.m.display.map),
            "mask": lambda: self._priority_view(self.m.display.mask),
            "sprites": self._sprite_table,
            "variables": lambda: "\n".join(f"{name} = {value}" for name, value in self.variables().items()),
        }

    def _priority_view(self, buffer: U8) -> U8:
        """Each value in the RGBI colour of that number, with the picture faintly through it."""
        picture = np.take(self.colours, self.pixels, axis=0, mode="clip")
        return np.asarray(RGBI[buffer.repeat(2, axis=1) & 15] // 4 * 3 + picture // 4)

    def _sprite_table(self) -> str:
        rows = [("sprite", *SPRITE_REGISTERS)]
        for number, sprite in enumerate(self.m.sprites):
            if sprite.visible:
                rows.append((str(number), *(str(getattr(sprite, name)) for name in SPRITE_REGISTERS)))
        return "\n".join(
            " ".join(v.rjust(max(len(title), 3)) for v, title in zip(r, rows[0], strict=True)) for r in rows
        )
