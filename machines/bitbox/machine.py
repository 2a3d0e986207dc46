"""The FMV player: it shows one record while the next is read from the card, four ticks to a record."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Set
from fractions import Fraction

import numpy as np
from xxhash import xxh32_intdigest

from machines import Error, Failure
from machines.bitbox.blitter import SAMPLES_PER_RECORD, show
from machines.bitbox.layout import (
    ALWAYS,
    BUTTONS,
    HEADER,
    PALETTE_AT,
    RECORDS_PER_SECOND,
    TICKS_PER_RECORD,
    Layout,
    colours,
)
from machines.common.machine import Controls, Event, Machine, View
from machines.common.record import I16, U8, U32, Record, mirror, power_on
from machines.common.storage import Storage

FILE_NAME = "FRAMES.ANI"

# From bit 0 up.
_PAD = "fire fire2 button_x button_y button_l button_r select start up down left right".split()
_PAD_BITS = {name: 1 << bit for bit, name in enumerate(_PAD)}
_EVENT_BITS = {event: _PAD_BITS[name] for event, name in BUTTONS.items()}
# The original's keys, and the letter on the button.
_KEYS = {"a": "fire", "d": "fire", "f": "fire2", "e": "button_x", "r": "button_y", "space": "select", "enter": "start"}
_MOST_LOOKED_AHEAD = 300  # records, for the live view


class Playback(Record):
    tick: int  # 0 to 3: the one that runs next
    shown: int  # which of the two buffers; the other is loading
    position: int  # the record that the next read fetches
    pad: int
    sampled_pad: int
    # Which record each buffer holds, counted from 1 so that 0 is the blank of power-on.
    first_holds: int
    second_holds: int


class Bitbox(Machine):
    name = "bitbox"
    event_kinds = ("clip",)  # it was entered
    controls = Controls(
        keys=tuple(name for name in _PAD if name.startswith("button_")),
        aliases={key: (name,) for key, name in _KEYS.items()},
        tap_frames=TICKS_PER_RECORD,
        gap_frames=TICKS_PER_RECORD,
    )
    frame_rate = Fraction(RECORDS_PER_SECOND * TICKS_PER_RECORD)
    pixel_aspect = Fraction(1)
    decibels = -8

    def __init__(self, storage: Storage, layout: Layout, clips: Mapping[str, int]) -> None:
        """`clips` has the first record of each clip that has a name."""
        self.storage = storage
        self.events = []
        self.colours = colours()
        self._layout = layout
        self._size = layout.size
        self._whole_records = storage.size(FILE_NAME) // layout.size
        self._size_field = HEADER.pack(0, 0, *layout)[8:]
        self._sound_span = slice(layout.sound_at, layout.padding_at)
        self._clips = {first: name for name, first in clips.items()}
        self._starts = sorted(self._clips)
        # The record's size goes by the film's, so its type is made here.
        fields = [("buffers", "u1", (2, layout.size)), ("pixels", "u2", layout[::-1]), ("player", Playback.dtype)]
        self.state = power_on(np.dtype(fields, align=True))
        m = mirror(self.state)
        self.pixels = m.pixels
        self._player: Playback = m.player
        self._buffers = [buffer.data for buffer in m.buffers]
        sound = np.zeros((SAMPLES_PER_RECORD, 2), np.int16)
        self._sound = sound
        self._sound_of_tick = np.split(sound, TICKS_PER_RECORD)
        outputs = self.pixels.view(np.uint64), sound.view(np.uint32)[:, 0], np.zeros(layout.width // 2, np.uint16)
        self._show_arguments = [(buffer.view(np.uint32), *outputs) for buffer in m.buffers]
        self._no_writes = np.zeros(0, np.uint32)

    def run_frame(self) -> None:
        player = self._player
        tick = player.tick & 3
        player.tick = tick + 1 & 3
        self.redrawn = tick == 0
        if tick == 0:
            player.shown = ~player.shown & 1
            if name := self._clips.get(self._show()):
                self.events.append(Event("clip", name))
        elif tick == 3:
            # The console spreads its sector reads over four ticks. Nothing sees the buffer fill, so we read once.
            self._load()
            event, target, _, _ = HEADER.unpack_from(self._buffers[player.shown & 1])
            if event == ALWAYS or _EVENT_BITS.get(event, 0) & player.pad & ~player.sampled_pad:
                player.position = target  # too late for the record just loaded, which shows first
            player.sampled_pad = player.pad
        self.sound_key = self.picture_key and self.picture_key * TICKS_PER_RECORD + tick

    def _load(self) -> None:
        """Past the end of the file the buffer keeps what it had, and the file is rewound."""
        player, size = self._player, self._size
        position, loading = player.position & 0xFFFF_FFFF, ~player.shown & 1
        data = self.storage.medium.read(FILE_NAME, position * size, size)
        if len(data) >= HEADER.size:
            if not data.startswith(self._size_field, 8):
                found = Layout(*HEADER.unpack_from(data)[2:])
                raise Failure(
                    f"record {position}, byte {position * size + 8:,}: its picture is {found}, but the film is "
                    f"{self._layout}. The file is damaged; build it again."
                )
            setattr(player, "second_holds" if loading else "first_holds", position + 1)
        self._buffers[loading][: len(data)] = data
        player.position = position + 1 if len(data) == size else 0

    def restored(self) -> None:
        self._show()

    def _show(self) -> int:
        """Returns the record. One that is cut short shows some of another, so it has no key."""
        show(*self._show_arguments[self._player.shown & 1])
        if (record := self._record) == -1:
            self._sound.fill(0)  # the blank buffer's samples are 0, not 128, and would click
        self.picture_key = record + 1 if record < self._whole_records else 0
        return record

    def set_inputs(self, held: Set[str]) -> None:
        self._player.pad = sum(_PAD_BITS.get(name, 0) for name in held)

    def samples(self) -> I16:
        return self._sound_of_tick[self._player.tick - 1 & 3]

    def sound_writes(self) -> U32:
        """One word for each record: a hash of its samples."""
        if self._player.tick != 1 or self._record < 0:
            return self._no_writes
        return np.array([xxh32_intdigest(self._buffers[self._player.shown & 1][self._sound_span])], np.uint32)

    @property
    def _record(self) -> int:
        """The one on the screen, or -1 at power-on."""
        player = self._player
        return (player.second_holds if player.shown & 1 else player.first_holds) - 1

    def variables(self) -> dict[str, int]:
        record = self._record
        event, target, _, _ = HEADER.unpack_from(self._buffers[self._player.shown & 1])
        before = bisect_right(self._starts, record)
        clip = self._starts[before - 1] if before else min(record, 0)
        return {
            "record": record,
            "clip": clip,
            "picture": record - clip if record >= 0 else -1,
            "event": event,
            "target": target,
            "window": int(event in BUTTONS),
            "pad": self._player.pad,
        }

    def set_variable(self, name: str, value: int) -> None:
        """Setting `record` or `clip` cuts to that record at the next frame."""
        if name not in ("record", "clip"):
            raise Error(f"{name} is read-only. Only record and clip can be set.")
        records = self.storage.size(FILE_NAME) // self._size
        if not 0 <= value < records:
            raise Error(f"{name} cannot be {value}: the film's records run from 0 to {records - 1}.")
        self._player.position = value
        self._load()
        self._player.tick = 0

    def views(self) -> dict[str, Callable[[], View]]:
        return {"record": self._describe, "palette": self._palette}

    def _describe(self) -> str:
        now = self.variables()
        record, event = now["record"], now["event"]
        lines = [f"record  {record} of {self.storage.size(FILE_NAME) // self._size}" if record >= 0 else "record  none"]
        if now["clip"] in self._clips:
            lines.append(f"clip    {self._clips[now['clip']]}, picture {now['picture']}")
        goal = self._clips.get(now["target"], f"record {now['target']}")
        if event in BUTTONS:
            left = self._window_left(record)
            lines.append(f"window  {BUTTONS[event]} leads to {goal}, for {left / RECORDS_PER_SECOND:.2f} s more")
        else:
            lines.append(f"exit    to {goal}, after one more record" if event == ALWAYS else "window  none open")
        held = [name for name, bit in _PAD_BITS.items() if self._player.pad & bit]
        return "\n".join([*lines, f"pad     {' '.join(held) or '-'}"])

    def _window_left(self, record: int) -> int:
        jump = self._buffers[self._player.shown & 1][:8]
        ahead = range(1, _MOST_LOOKED_AHEAD)
        closed = (n for n in ahead if self.storage.read(FILE_NAME, max(record + n, 0) * self._size, 8) != jump)
        return next(closed, _MOST_LOOKED_AHEAD)

    def _palette(self) -> U8:
        palette = np.frombuffer(self._buffers[self._player.shown & 1], "<u2", 256, PALETTE_AT)
        return np.asarray(self.colours[palette.reshape(16, 16).repeat(8, 0).repeat(8, 1) & 0x7FFF])
