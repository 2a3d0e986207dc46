"""Snapshots, save states and guest saves, written once for every machine."""

import io
from array import array
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from loaders.common.files import Folder, fingerprint, read_bytes
from machines import Error
from machines.common.record import U8, State, fields
from machines.common.storage import Saves
from retrorun.session.chance import Noted
from retrorun.session.container import MOST_BYTES, pack, unpacking
from retrorun.session.history import Entry, History
from retrorun.session.originals import leave_out, put_back

STATE_VERSION = 2  # one that needs no original is written as version 1
SAVES_VERSION = 1

_FIELD_TYPES = {np.dtype(code).str: code for code in ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8")}


@dataclass(frozen=True)
class Snapshot:
    record: U8  # as `copy_record` gives it
    saves: Saves
    volatile: Mapping[str, bytes]
    frame: int
    held: frozenset[str]
    history: History
    first_saves: Saves  # those at power-on, from which the history leads here
    anchored: int  # how much of the history the API's `until` has used up
    chance: Noted  # what the game has read from it


class Origin(NamedTuple):
    """What a state must agree with to be loaded."""

    machine: str
    settings: dict[str, str]
    build: str
    side_files: Mapping[str, str]  # a hash of each that the guest had read

    def check(self, running: "Origin") -> None:
        if self.machine != running.machine:
            raise Error(f"this state is of a {self.machine} game, not a {running.machine} one.")
        for key, value in self.settings.items():
            if running.settings.get(key) != value:
                raise Error(f"this state was saved with {key}={value}. Open the game with that setting.")
        if self.build != running.build:
            raise Error(
                "this state is from another game or another build. Use a replay to return to a place after a build."
            )


def earliest_build(game: Path, files: Collection[Path]) -> str | None:
    """The first states of version 1 counted a folder's stored saves, states and JUnit reports into its build."""
    if not game.is_dir():
        return None
    inside = Folder(game, recursive=False).paths.values()
    return fingerprint(path for path in inside if path in files or path.suffix.lower() in (".saves", ".state", ".xml"))


def copy_record(state: State) -> U8:
    """All but its `host` field, which may be most of it."""
    return np.concatenate(around_host(state))


def restore_record(state: State, record: U8) -> None:
    before, after = around_host(state)
    before[:], after[:] = record[: len(before)], record[len(before) :]


def around_host(state: State) -> tuple[U8, U8]:
    whole, host = state.view(np.uint8), state.dtype.fields.get("host") if state.dtype.fields else None
    start, end = (host[1], host[1] + host[0].itemsize) if host else (0, 0)
    return whole[:start], whole[end:]


def encode(snapshot: Snapshot, origin: Origin, dtype: np.dtype[np.void], originals: Mapping[str, bytes]) -> bytes:
    restore_record(state := np.zeros(1, dtype), snapshot.record)
    views = fields(state)
    stores = snapshot.saves, snapshot.volatile, snapshot.first_saves
    header = {
        **origin._asdict(),
        "frame": snapshot.frame,
        "held": sorted(snapshot.held),
        "history": list(snapshot.history),
        "anchored": snapshot.anchored,
        "fields": {name: [view.dtype.str, view.shape] for name, view in views.items()},
        "stores": [_listing(store) for store in stores],
    }
    blobs = [view.tobytes() for view in views.values()] + [data or b"" for store in stores for data in store.values()]
    blobs.append(snapshot.chance.reads[: snapshot.chance.length].tobytes())
    if not originals:
        return pack("state", 1, header, blobs)
    rest, header["borrowed"] = leave_out(b"".join(blobs), originals)
    return pack("state", STATE_VERSION, header, _cut_as(blobs, rest))


def _cut_as(blobs: list[bytes], whole: bytes) -> list[bytes]:
    stream = io.BytesIO(whole)
    return [stream.read(len(blob)) for blob in blobs]


def decode(
    data: bytes, dtype: np.dtype[np.void], check: Callable[[Origin], None], find_original: Callable[[str, str], bytes]
) -> tuple[Origin, Snapshot]:
    """Fields go by name. One that the state lacks, being newer than it, is zero."""
    with unpacking("state", STATE_VERSION, data) as (header, blobs):
        check(origin := _origin(header))
        if borrowed := header.get("borrowed"):
            blobs = _cut_as(blobs, put_back(b"".join(blobs), borrowed, find_original))
        views = fields(state := np.zeros(1, dtype))
        rest = iter(blobs)
        for (name, (kind, shape)), blob in zip(header["fields"].items(), rest, strict=False):
            if name not in views or list(views[name].shape) != shape:
                raise Error(f"this state has a field {name!r} that is not known here. Upgrade retrorun.")
            views[name][...] = np.frombuffer(blob, _FIELD_TYPES[kind]).reshape(shape)
        saves, volatile, first_saves = (_store(listing, rest) for listing in header["stores"])
        history = History()
        for frame, kind, text in header["history"]:
            history = History(history, Entry(int(frame), str(kind), str(text)))
        held = frozenset(map(str, header["held"]))
        open_files = {key: value or b"" for key, value in volatile.items()}
        reads = array("Q", next(rest, b""))
        frame, anchored, chance = int(header["frame"]), int(header["anchored"]), Noted(reads, len(reads))
        record = copy_record(state)
        return origin, Snapshot(record, saves, open_files, frame, held, history, first_saves, anchored, chance)


def origin_of(data: bytes) -> Origin:
    with unpacking("state", STATE_VERSION, data) as (header, _):
        return _origin(header)


def _origin(header: Mapping[str, Any]) -> Origin:
    return Origin(header["machine"], dict(header["settings"]), str(header["build"]), header.get("side_files", {}))


def encode_saves(saves: Saves) -> bytes:
    return pack("saves", SAVES_VERSION, {"files": _listing(saves)}, [data or b"" for data in saves.values()])


def decode_saves(data: bytes) -> Saves:
    with unpacking("saves", SAVES_VERSION, data) as (header, blobs):
        return _store(header["files"], iter(blobs))


def read_saves(path: Path) -> Saves:
    data = read_bytes(path, MOST_BYTES)
    try:
        return decode_saves(data)
    except Error as error:
        raise Error(f"{path}: {error}") from None


def _listing(store: Saves) -> dict[str, bool]:
    return {name: data is not None for name, data in store.items()}


def _store(listing: dict[str, bool], blobs: Iterator[bytes]) -> Saves:
    contents = [next(blobs, None) for _ in listing]
    if None in contents:
        raise ValueError
    return {name: data if present else None for (name, present), data in zip(listing.items(), contents, strict=True)}
