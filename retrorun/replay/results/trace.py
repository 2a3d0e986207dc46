"""What one run of a replay gave: a hash of each frame and its sound, and when anchors and checkpoints came."""

from array import array
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_intdigest

from machines.common.record import I16
from retrorun.replay.language.steps import Box

Pixels = NDArray[Any]

HASH_BITS = 0xFFFFFFFF  # enough, since a hash is only compared with those of a few other frames


class Anchored(NamedTuple):
    """How an `until` went, in frames since power-on."""

    text: str  # without its time limit
    began: int  # the waiting, which includes a short press just before the line
    reached: int  # the line
    arrived: int
    origin: int  # what the following lines count from


class Checkpoint(NamedTuple):
    frame: int
    hash: int


@dataclass
class Trace:
    """Arrays are indexed by frame, where 0 is power-on."""

    settings: dict[str, str]
    roms: dict[str, str]
    build: str
    shape: tuple[int, ...]
    side_files: dict[str, str] = field(default_factory=dict)  # a hash of each file that the guest read
    pictures: "array[int]" = field(default_factory=lambda: array("I"))
    sounds: "array[int]" = field(default_factory=lambda: array("I"))
    rates: list[tuple[int, Fraction]] = field(default_factory=list)  # each frame rate, and the first frame that had it
    anchors: list[Anchored] = field(default_factory=list)
    checks: dict[str, Checkpoint] = field(default_factory=dict)

    @property
    def frames(self) -> int:
        return len(self.pictures) - 1

    def until(self, frame: int) -> "Trace":
        """With no picture or sound after that."""
        return replace(self, pictures=self.pictures[: frame + 1], sounds=self.sounds[: frame + 1])

    def is_like(self, other: "Trace", frame: int) -> bool:
        """Whether the other has that frame too, with the same picture and sound."""
        pictures, sounds = other.pictures, other.sounds
        return frame < len(pictures) and self.pictures[frame] == pictures[frame] and self.sounds[frame] == sounds[frame]

    @property
    def digest(self) -> str:
        """Equal for two runs that look and sound the same throughout."""
        digest = xxh3_64(self.pictures.tobytes())
        digest.update(self.sounds.tobytes())
        return digest.hexdigest()


class Unlike(Exception):
    """A build did not play as its trace says."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace


def sound_hash(samples: I16) -> int:
    return xxh3_64_intdigest(samples) & HASH_BITS  # type: ignore[arg-type]


def picture_hash(pixels: Pixels, masks: tuple[Box, ...]) -> int:
    if not masks:
        return xxh3_64_intdigest(pixels) & HASH_BITS  # type: ignore[arg-type]
    masked = pixels.copy()
    for box in masks:
        masked[box.area] = 0
    seed = xxh3_64_intdigest(repr([tuple(box) for box in masks]).encode())
    return xxh3_64_intdigest(masked.data, seed=seed) & HASH_BITS
