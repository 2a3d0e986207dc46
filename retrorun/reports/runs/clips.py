"""Frames of a run with their sound, as `review/clips.js` reads them."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from machines.common.machine import Machine
from machines.common.record import I16
from retrorun.replay.compare.unlike import Unlikeness
from retrorun.replay.play.bookmarks import Bookmarks
from retrorun.replay.results.film import Film
from retrorun.replay.results.trace import Pixels
from retrorun.reports.packs import Data

CLIP_FRAMES = 32
STRIP_FRAMES = 24
_PIECE = 128  # pixels, at most
_SILENCE = np.zeros((0, 2), np.int16)


class Shot(NamedTuple):
    frame: int
    pixels: Pixels
    samples: I16 = _SILENCE


class Clip:
    """Frames with their sound.

    It keeps only the pieces of the picture that changed, XORed with the frame before, which deflates well.
    """

    def __init__(self, shots: Iterable[Shot] = ()) -> None:
        self.frames: list[int] = []
        self._changed: list[Pixels] = []
        self._pieces: list[Pixels] = []
        self._sounds: list[I16] = []
        self._last: Pixels | None = None
        for shot in shots:
            self.add(shot)

    def add(self, shot: Shot) -> None:
        pieces = shot.pixels.reshape(-1, math.gcd(shot.pixels.size, _PIECE)).copy()
        before = np.zeros_like(pieces) if self._last is None else self._last
        changed = Unlikeness.of(pieces, before).rows.view(bool)
        self.frames.append(shot.frame)
        self._changed.append(changed)
        self._pieces.append(pieces.compress(changed, 0) ^ before.compress(changed, 0))
        self._sounds.append(shot.samples.copy())
        self._last = pieces

    @property
    def size(self) -> int:
        return sum(pieces.nbytes for pieces in self._pieces)

    def data(self) -> Data:
        if not self.frames:
            return {"frames": []}
        samples = np.concatenate(self._sounds)
        is_mono = np.array_equal(samples[:, 0], samples[:, 1])
        return {
            "frames": self.frames,
            "changed": np.concatenate(self._changed),
            "pieces": np.concatenate(self._pieces),
            "lengths": [len(sound) for sound in self._sounds],
            "channels": [samples[:, 0]] if is_mono else [samples[:, 0], samples[:, 1]],
        }


def screen_of(machine: Machine) -> Data:
    """What the frames of every clip of a build have in common."""
    height, width = machine.pixels.shape
    return {"width": width, "height": height, "aspect": machine.pixel_aspect, "colours": machine.colours}


def strip_frames(frames: int, bookmarks: Bookmarks | None, most: int = STRIP_FRAMES) -> list[int]:
    """One from each of so many equal parts of a run: its middle, or else a bookmark, which need not be played to."""
    strip = set()
    for part in range(most):
        first, middle, last = (frames * (2 * part + half) // (2 * most) for half in range(3))
        marked = [frame for frame in bookmarks.frames if first < frame <= last] if bookmarks else []
        strip.add(min(marked, key=lambda frame: abs(frame - middle), default=middle))
    return sorted(strip)


def shots_of_film(film: Film, frames: Iterable[int], like: Pixels) -> Iterator[Shot]:
    """Results that keep no build may have some of its pictures."""
    return (Shot(frame, pixels) for frame in frames if (pixels := film.picture(frame, like)) is not None)
