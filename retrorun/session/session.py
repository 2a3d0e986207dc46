"""The session: how the window, the test runner and scripts all reach a running game."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np

from loaders.common.files import fingerprint
from loaders.common.loader import Boot
from loaders.common.wording import suggest
from machines import Error, Failure
from machines.common.machine import PAD, Access, HasChance, HasCpu, HasMouse, Stop, View
from machines.common.probe.slips import NO_SLIPS, Slips
from machines.common.record import I16, U8
from machines.common.storage import Saves
from retrorun.project.file import Project
from retrorun.session import states
from retrorun.session.chance import NOTHING_NOTED, ChanceLog
from retrorun.session.history import Entry, History
from retrorun.session.memory import Memory
from retrorun.session.originals import find_original
from retrorun.session.side_files import SideFiles
from retrorun.session.states import Snapshot
from retrorun.session.watches import Watches


class Session:
    """A powered-on game. Make one with `opening.power_on`, and close it when done."""

    def __init__(self, path: Path, project: Project | None, boot: Boot) -> None:
        self.path = path
        self.project = project
        self.title = project.title if project else path.resolve().stem
        self.boot = boot
        self.machine = boot.machine
        self.settings = boot.settings
        self.build = fingerprint(boot.files)
        self.side_files = SideFiles(boot)
        self.first_saves: Saves = dict(self.machine.storage.saves)
        self.frame = 0
        self.held: frozenset[str] = frozenset()
        self._applied: frozenset[str] | None = None
        self.history = History()
        self.anchored = 0  # how much of the history the API's `until` has used up
        self.notices = list(boot.notices)
        if boot.folder:
            boot.folder.on_notice = self._notice
        self.memory = Memory(self)
        self.watches = Watches()
        self.chance = ChanceLog(self.machine) if isinstance(self.machine, HasChance) else None
        self.slips: Mapping[int, Slips] = {}  # after these frames
        self.was_steered = False  # by slips that are not there, so that its history alone may lead elsewhere
        # Called after every frame, however it was run.
        self.observers: list[Callable[[], None]] = []
        # Whether the guest failed in the frame after `frame`.
        self.crashed = False
        self._in_frame = False

    def files(self) -> list[Path]:
        """The host files of this build: those that it booted from, then those that the guest has read so far."""
        return [*self.boot.files, *self.side_files.paths()]

    def close(self) -> None:
        """Frees its files and memory at once. Its title, settings, frame, history, notices and files remain."""
        self.boot.close()
        # A machine's parts refer back to it, so it would otherwise wait for the garbage collector.
        vars(self.machine).clear()
        if self.chance:
            del self.chance.tap  # a view of the record

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    # Running

    def run(self, frames: int = 1) -> None:
        for _ in range(frames):
            while self.advance():
                pass

    def advance(self, *, step: bool = False) -> Stop | None:
        """Runs until the frame ends (None) or the CPU stops, at a watch or after one instruction if `step`."""
        machine = self.machine
        if not self._in_frame:
            machine.events.clear()
            if self.slips:
                self.cpu.probe.helm.slip(self.slips.get(self.frame, NO_SLIPS))
        # Only what is down when time passes reaches the machine, so the order of calls in between cannot matter.
        if self.held is not self._applied:
            machine.set_inputs(self.held)
            self._applied = self.held
        try:
            stop = self.cpu.step() if step else machine.run_frame()
        except Failure as failure:
            self.crashed = True
            self._take_notices()  # one may well say why
            raise Failure(f"{self.path}: frame {self.frame + 1}: {failure}") from failure
        self._in_frame = stop is not None
        if stop is not None:
            self.watches.notify(stop)
            return stop
        self.frame += 1
        if self.chance and self.chance.tap.count:
            self.chance.end_frame()
        if machine.events:
            self._take_notices()
            for event in machine.events:
                if event.kind != "notice":
                    self.log(event.kind, event.name)
        for observer in self.observers:
            observer()
        return None

    def _take_notices(self) -> None:
        for kind, name, caller in self.machine.events:
            if kind == "notice":
                self._notice(f"{name} The caller is {self.memory.describe_code(*caller)}." if caller else name)

    def _notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    @cached_property
    def cpu(self) -> HasCpu:
        if not isinstance(self.machine, HasCpu):
            raise Error(f"{self.path}: {self.machine.name} has no CPU to stop or step.")
        return self.machine

    def watch(
        self, place: str | int, callback: Callable[[Stop], None], access: Access = Access.EXECUTE
    ) -> Callable[[], None]:
        """Calls back, in mid-frame, when the CPU reaches or touches a place. Returns a function that ends the watch."""
        return self.watches.add(self.cpu, self.memory.symbol(place), access, callback)

    def checkpoint(self, name: str = "checkpoint") -> str:
        """Marks this frame for a recording. Returns the name, changed if need be to be valid and unique."""
        taken = {"last-frame", *(entry.text for entry in self.history if entry.kind == "check")}
        stem = re.sub(r"\W+", "-", name.lower()[:80]).strip("-") or "checkpoint"
        unique = next(each for n in itertools.count(1) if (each := f"{stem}-{n}" if n > 1 else stem) not in taken)
        self.log("check", unique)
        return unique

    # Output

    @property
    def exit_fault(self) -> str | None:
        """What is wrong with how the guest ended, or with its not having ended."""
        if status := self.machine.exit_status:
            return f"the program ended with status {status}"
        return "the program gave no result" if self.machine.must_exit and status is None else None

    @property
    def screen(self) -> U8:
        """The last frame: (height, width, 3) RGB, unscaled."""
        return np.take(self.machine.colours, self.machine.pixels, axis=0, mode="clip")

    @property
    def sound(self) -> I16:
        """The last frame's samples: (n, 2) at 48 kHz."""
        return self.machine.samples().copy()

    @property
    def views(self) -> dict[str, Callable[[], View]]:
        """Looks inside the game, by name. Each gives an RGB picture or text."""
        return self.machine.views() | self.boot.views

    # Input

    def keys_named(self, name: str) -> tuple[str, ...]:
        controls = self.machine.controls
        key = str(name).lower()
        if key in PAD or key in controls.keys:
            return (key,)
        if key in controls.aliases:
            return controls.aliases[key]
        valid = [*PAD, *controls.keys, *controls.aliases]
        raise Error(f"{self.machine.name} has no input {name!r}. {suggest(key, valid)}")

    def keys_typing(self, character: str) -> tuple[str, ...]:
        if character not in self.machine.controls.typing:
            raise Error(f"{character!r} cannot be typed on {self.machine.name}.")
        return self.machine.controls.typing[character]

    def hold(self, *names: str) -> None:
        self.set_held(self.held.union(*map(self.keys_named, names)))

    def release(self, *names: str) -> None:
        """With no names, releases everything."""
        self.set_held(self.held.difference(*map(self.keys_named, names)) if names else frozenset())

    def tap(self, *names: str) -> None:
        """Presses the inputs together and lets go, running enough frames for the machine to see both."""
        for held, frames in self.tap_phases(names):
            self.set_held(held)
            self.run(frames)

    def tap_phases(
        self, names: Iterable[str], held: frozenset[str] | None = None
    ) -> Iterator[tuple[frozenset[str], int]]:
        """What is down in each half of a tap, and for how many frames. `held` stands in for what is down now."""
        keys, controls = frozenset().union(*map(self.keys_named, names)), self.machine.controls
        yield (self.held if held is None else held) | keys, controls.tap_frames
        yield (self.held if held is None else held) - keys, controls.gap_frames

    def type(self, text: str) -> None:
        for keys in [self.keys_typing(character) for character in text]:
            self.tap(*keys)

    def mouse(self, right: int, down: int) -> None:
        """Moves the mouse by so many counts. Its buttons are the inputs `mouse_left`, `mouse_right`, `mouse_middle`."""
        if not isinstance(self.machine, HasMouse):
            raise Error(f"{self.machine.name} has no mouse.")
        self.machine.move_mouse(right, down)
        self.log("mouse", f"{right} {down}")

    def set_held(self, held: frozenset[str]) -> None:
        """`held` has only the machine's own names, as `keys_named` gives them."""
        if held != self.held:
            for key in sorted(self.held - held):
                self.log("release", key)
            for key in sorted(held - self.held):
                self.log("hold", key)
            self.held = held

    def log(self, kind: str, text: str) -> None:
        self.history = History(self.history, Entry(self.frame, kind, text))

    def repeat(self, entry: Entry) -> None:
        """Does again what an entry of a history says was done. The machine's own events happen by themselves."""
        words = entry.text.split()
        match entry.kind:
            case "hold":
                self.hold(entry.text)
            case "release":
                self.release(entry.text)
            case "mouse":
                self.mouse(int(words[0]), int(words[1]))
            case "poke":
                self.memory[words[0]] = int(words[1])
            case "check":
                self.log(entry.kind, entry.text)

    # State

    def snapshot(self, *, with_record: bool = True) -> Snapshot:
        """A quick copy for this process, such as for rewinding."""
        storage = self.machine.storage
        record = states.copy_record(self.machine.state) if with_record else np.empty(0, np.uint8)
        stores = dict(storage.saves), dict(storage.volatile)
        noted = self.chance.noted if self.chance else NOTHING_NOTED
        return Snapshot(record, *stores, self.frame, self.held, self.history, self.first_saves, self.anchored, noted)

    def restore(self, snapshot: Snapshot) -> None:
        machine = self.machine
        states.restore_record(machine.state, snapshot.record)
        machine.storage.saves = dict(snapshot.saves)
        machine.storage.volatile = dict(snapshot.volatile)
        self.frame, self.held, self.history = snapshot.frame, snapshot.held, snapshot.history
        self.anchored, self._applied = snapshot.anchored, None
        self.first_saves = snapshot.first_saves
        self._in_frame = self.crashed = False
        if self.chance:
            self.chance.restore(snapshot.chance)
        machine.restored()

    def save_state(self) -> bytes:
        return self.state_saver()()

    def state_saver(self) -> Callable[[], bytes]:
        """Takes the state now, and leaves the slow encoding to a function that another thread may call."""
        return partial(states.encode, self.snapshot(), self.origin, self.machine.state.dtype, self.boot.originals(()))

    def load_state(self, state: bytes) -> None:
        """A state that is damaged, or is from another build or other settings, is refused and changes nothing."""
        find = partial(find_original, self.boot)
        saved, snapshot = states.decode(state, self.machine.state.dtype, self._check_origin, find)
        self.restore(snapshot)
        self.side_files.adopt(saved.side_files)

    def _check_origin(self, saved: states.Origin) -> None:
        if saved.build != self.build and saved.build == states.earliest_build(self.path, self.boot.files):
            saved = saved._replace(build=self.build)
        saved.check(self.origin)
        if change := self.side_files.change(saved.side_files):
            raise Error(f"this state is from another build: {change}. Use a replay to return to a place after a build.")

    @property
    def origin(self) -> states.Origin:
        return states.Origin(self.machine.name, self.settings, self.build, self.side_files.hashes())
