"""What a replay can say."""

from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from retrorun.profiling.budget import Budget
from retrorun.session.conditions import Condition
from retrorun.session.events import Happened

VERSION = 1
SUFFIX = ".replay"
DEFAULT_WITHIN = 3600
DEFAULT_STABLE = 30
MOST_FRAMES = 5_000_000  # about a day


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at ({self.x}, {self.y})"

    @property
    def area(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)


@dataclass(frozen=True)
class Showing:
    picture: Path
    x: int
    y: int


@dataclass(frozen=True)
class Stable:
    frames: int


Anchor = Happened | Condition | Showing | Stable


@dataclass(frozen=True)
class Wait:
    frames: int


@dataclass(frozen=True)
class Hold:
    names: tuple[str, ...]


@dataclass(frozen=True)
class Release:
    names: tuple[str, ...]


@dataclass(frozen=True)
class Tap:
    names: tuple[str, ...]


@dataclass(frozen=True)
class Type:
    text: str


@dataclass(frozen=True)
class Mouse:
    right: int
    down: int


@dataclass(frozen=True)
class Until:
    anchor: Anchor
    within: int
    text: str = field(default="", compare=False)  # as written, without its time limit


@dataclass(frozen=True)
class Check:
    name: str


@dataclass(frozen=True)
class Expect:
    condition: Condition


@dataclass(frozen=True)
class ExpectBusy:
    budget: Budget | None  # for each frame from here on


@dataclass(frozen=True)
class Poke:
    place: str
    value: str
    label: str | None = None
    once: bool = False


@dataclass(frozen=True)
class Mask:
    box: Box | None  # None lifts every mask


class Compare(IntEnum):
    CHECKPOINTS = 0
    PICTURES = 1
    ALL = 2


Action = Wait | Hold | Release | Tap | Type | Mouse | Until | Check | Expect | ExpectBusy | Poke | Mask | Compare


class Step(NamedTuple):
    line: int  # 0 for a call of the API
    text: str
    action: Action

    def __str__(self) -> str:
        return f"`{self.text}` (line {self.line})" if self.line else f"`{self.text}`"


class Setting(NamedTuple):
    line: int
    values: tuple[str, ...]


@dataclass
class Script:
    path: Path
    game: str | None = None
    game_line: int = 1
    settings: dict[str, Setting] = field(default_factory=dict)
    saves: Path | None = None
    drift_forbidden: bool = False
    longer_waits_allowed: bool = False
    steps: list[Step] = field(default_factory=list)
    waited: int = 0  # frames, in all its `wait` and `hold ... for` lines

    def anchors(self) -> list[Anchor]:
        return [step.action.anchor for step in self.steps if isinstance(step.action, Until)]
