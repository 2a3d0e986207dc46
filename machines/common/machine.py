"""What the rest of retrorun knows of a machine, and the abilities that only some machines have."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from enum import IntFlag
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from machines.common.record import I16, U8, U16, U32, State
from machines.common.storage import Storage

if TYPE_CHECKING:
    from machines.common.chance import Tap
    from machines.common.dwell import Dwell
    from machines.common.edges import Output
    from machines.common.probe.reading import Probe

SAMPLE_RATE = 48_000

# Every machine accepts these, and ignores those that it has no wire for.
PAD = ("up", "down", "left", "right", "fire", "fire2", "start", "select")
MOUSE_BUTTONS = ("mouse_left", "mouse_right", "mouse_middle")


@dataclass(frozen=True)
class Controls:
    """A machine's inputs. Names are lower case, with no spaces, `+`, `#` or quotes."""

    # Beyond the pad: "a".."z", "0".."9", "space", "enter", then the machine's own keys and buttons.
    keys: tuple[str, ...] = ()
    # The keys to press together for each character that can be typed, "\n" included.
    typing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # What the keys of a PC keyboard press, where the machine has none of that name: "escape", "backspace", "tab"...
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Frames for which a tap is down, then up, for the machine's usual software to see it, even twice in a row.
    tap_frames: int = 3
    gap_frames: int = 3


class Event(NamedTuple):
    """Something that happened in a frame.

    Its kind is one of the machine's `event_kinds`, or else "notice": a sentence for the user about something that
    the machine could not do, but went on from.
    """

    kind: str
    name: str
    # Of a notice about a call: the address and the bank of the instruction that made it.
    caller: tuple[int, int | None] | None = None


class Access(IntFlag):
    NONE = 0
    EXECUTE = 1
    READ = 2
    WRITE = 4


class Stop(NamedTuple):
    """Why a CPU stopped in mid-frame: before a watched instruction, after a watched access, or (NONE) after a step."""

    access: Access
    address: int
    pc: int  # of the instruction concerned


class Operand(NamedTuple):
    """An address: the sum of a number, a variable such as `cpu.x`, and the word in memory at `pointer`."""

    offset: int
    register: str | None = None
    pointer: int | None = None


class Instruction(NamedTuple):
    text: str
    length: int
    returns: bool  # a call, or a repeating instruction: "step over" runs on to the one after it
    reads: Operand | None = None  # the one byte of memory that it loads or calculates with
    stores_word: int | None = None  # the address, if it stores a number of two bytes at a fixed one


class Decoded(NamedTuple):
    """An instruction, for following code and for comparing it with code that has moved."""

    length: int
    shape: bytes  # all but `address` and `constant`
    address: int | None  # what it uses or leads to; or a 16-bit number, which may be an address
    constant: bytes
    leads_there: bool
    goes_on: bool  # whether the instruction after it can come next
    is_call: bool


# A look inside a running game: a (height, width, 3) RGB picture, or lines of text. Looking has no side effect.
View = U8 | str


class Machine(ABC):
    """Runs a frame per call. Given the same state, storage and inputs, it gives the same bytes on every host."""

    name: str
    controls: Controls
    frame_rate: Fraction  # it can change only where there is a CPU
    pixel_aspect: Fraction  # width over height

    # Everything that the guest can change, the last picture included. A top-level field named `host` (watch tables,
    # caches) is the exception: it is not saved, compared or rewound. One named `probe` is only rewound.
    state: State
    storage: Storage

    # The last frame, as a contiguous (height, width) view into `state`, in the hardware's own colour values after any
    # programmable palette. `colours[pixels]` is RGB, and no two values in use have the same RGB.
    pixels: NDArray[Any]
    colours: U8
    # A machine that knows that the last frame left `pixels` alone may say so, which spares a test hashing them again.
    redrawn = True
    # It may also know a picture or a frame's samples again. Equal keys then stand for equal ones, and 0 for any.
    picture_key = sound_key = 0
    # Whoever will not look at the next frames may say so. A machine may then leave `pixels` out of date.
    is_unseen = False
    # So may whoever will not listen. Then `samples` may be wrong until a state is restored, but not `sound_writes`.
    is_unheard = False

    # The sound hardware's registers by number, and those among them by which a CPU can shape a wave itself.
    sound_registers: Mapping[int, str] = {}
    sound_levels: Set[int] = frozenset()

    # What a window adds to its sound, so that usual games are about as loud on every machine.
    decibels = 0

    # Each is a lower-case word by which a replay can wait for an event: "file" makes `until file NAME` work.
    event_kinds: tuple[str, ...] = ()
    # The machine appends; the session empties it before each frame.
    events: list[Event]
    # Set once the guest has ended by itself. Further frames must still run without error.
    exit_status: int | None = None
    # Whether the guest is a self-checking program, so that it has failed unless it ends.
    must_exit = False
    # Whether a running guest would see a save that was put into `storage` from outside.
    sees_new_saves = True

    @abstractmethod
    def run_frame(self) -> Stop | None:
        """Runs to the end of the frame. A `Stop` means that it is unfinished, and the next call goes on with it.

        Raises `Failure` if the guest cannot go on.
        """

    @abstractmethod
    def set_inputs(self, held: Set[str]) -> None:
        """Called before a frame, with everything that is now down. Saying the same again changes nothing."""

    @abstractmethod
    def samples(self) -> I16:
        """The last frame's sound: contiguous (n, 2) at 48 kHz, valid until the next frame."""

    @abstractmethod
    def sound_writes(self) -> U32:
        """What the guest told the sound hardware in the last frame, in order, leaving out what changed nothing.

        Each is a value or, if there are `sound_registers`, a register's number << 8 | its value. Replays compare
        these in place of samples once timers have changed phase.
        """

    def sound_moments(self) -> U16:
        """When each of those was made, in 65,536ths of the frame."""
        return np.zeros(len(self.sound_writes()), np.uint16)

    @abstractmethod
    def variables(self) -> dict[str, int]:
        """Values that have a name but no address: `cpu.a`, a chip's registers, a script's variables."""

    @abstractmethod
    def set_variable(self, name: str, value: int) -> None:
        """`name` is one of `variables()`. Raises `Error` if it is read-only or the value does not fit."""

    @property
    def output(self) -> "Output | None":
        """Where its sound is made of sharp steps: what a listener needs to band-limit them."""
        return None

    @property
    def paper(self) -> tuple[int, int, int, int]:
        """The part of `pixels` that is not border: left, top, width and height."""
        return 0, 0, self.pixels.shape[1], len(self.pixels)

    @property
    def loading(self) -> bool:
        """Whether a tape is turning, so that a player only waits."""
        return False

    def views(self) -> dict[str, Callable[[], View]]:
        return {}

    def restored(self) -> None:  # noqa: B027
        """Called after `state` and `storage` were overwritten, to bring whatever is derived from them up to date."""


@runtime_checkable
class HasMemory(Protocol):
    memory_size: int

    def peek(self, address: int, count: int, bank: int | None = None) -> bytes:
        """As the CPU sees it now, or with `bank` paged in at that address. No side effects."""

    def poke(self, address: int, data: bytes, bank: int | None = None) -> None:
        """As the CPU would write it, chip registers included."""


@runtime_checkable
class HasCpu(HasMemory, Protocol):
    """Its registers are the variables named `cpu.*`, among them `cpu.pc` and `cpu.sp`."""

    @property
    def probe(self) -> "Probe": ...

    def watch(self, address: int, access: Access) -> None:
        """Sets what stops the CPU at this address. Stopping and going on changes no pixel, sample or cycle."""

    def step(self) -> Stop | None:
        """Runs one instruction; or, if the frame's time is up, only finishes the frame and returns None."""

    def bank_at(self, address: int) -> int | None:
        """What is paged in there, or None where nothing is banked."""

    def disassemble(self, address: int) -> Instruction: ...


@runtime_checkable
class HasChance(Protocol):
    """It has counters from which games take random numbers."""

    chance_sources: tuple[str, ...]  # by their numbers in `chance`. Expected results keep these names
    chance_clocks: range  # those of them by which a game can also tell the time
    chance: "Tap"


@runtime_checkable
class HasBeam(HasCpu, Protocol):
    """Its CPU races a beam, so a few cycles more or less change what a frame shows."""

    dwell: "Dwell"
    chip_addresses: range  # where the CPU finds chips in place of memory


@runtime_checkable
class DrawsFromMemory(HasCpu, Protocol):
    """Its picture is drawn from memory into which programs are loaded too."""

    def shown_bytes(self) -> bytes:
        """Those that a picture would now be drawn from, in the order of their addresses."""


@runtime_checkable
class HasMouse(Protocol):
    """Its buttons are the keys named in `MOUSE_BUTTONS`. Its `mouse_in_use`, if any, says if the game looks."""

    def move_mouse(self, right: int, down: int) -> None: ...
