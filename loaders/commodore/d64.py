"""D64 disk images: the sectors of a 1541 disk, track after track."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from machines import Error
from machines.vic20.disk import BLOCK_DATA, MOST_FILES, NAME_LENGTH, PADDING, Entry, blocks_for, printable

Place = tuple[int, int]  # track, sector

BAM: Place = (18, 0)
DIRECTORY: Place = (18, 1)
BAM_TRACKS = 35

SECTORS = (0, *[21] * 17, *[19] * 7, *[18] * 6, *[17] * 12)  # on each track; the first is track 1
_BLOCKS_UP_TO = tuple(accumulate(SECTORS))
FILE_BLOCKS = _BLOCKS_UP_TO[BAM_TRACKS] - SECTORS[18]
# An image may end with an error byte for each sector.
TRACKS_BY_SIZE = {_BLOCKS_UP_TO[tracks] * block: tracks for tracks in (35, 40, 42) for block in (256, 257)}
LARGEST = max(TRACKS_BY_SIZE)
_MOST_ENTRIES = 2 * MOST_FILES  # a directory can be made to run on past its own track


class File(NamedTuple):
    name: bytes  # PETSCII, whose unshifted letters are ASCII's capitals
    kind: str  # "PRG", "SEQ" or "USR"
    data: bytes  # a PRG's begins with its load address


class Chain(NamedTuple):
    """Linked sectors, as far as they could be followed."""

    places: list[Place]
    data: bytes
    fault: str | None


class Image:
    """Reads what it can of a damaged disk. `source` names it in errors."""

    def __init__(self, data: bytes, source: object = "the disk") -> None:
        if len(data) not in TRACKS_BY_SIZE:
            sizes = ", ".join(f"{size:,}" for size in TRACKS_BY_SIZE)
            raise Error(f"{source}: {len(data):,} bytes, but a D64 has {sizes}. It is cut short, or not a 1541 disk.")
        self.data = data
        self.source = source
        self.tracks = TRACKS_BY_SIZE[len(data)]
        self.header = self.block(BAM)
        self.name = self.header[0x90:0xA0].rstrip(PADDING)
        self.id = self.header[0xA2:0xA4]

    def has(self, place: Place) -> bool:
        return 1 <= place[0] <= self.tracks and 0 <= place[1] < SECTORS[place[0]]

    def block(self, place: Place) -> bytes:
        return self.data[offset(place) : offset(place) + 256]

    def read_error(self, place: Place) -> int:
        """The DOS error that reading this sector gives, or 0."""
        index = _BLOCKS_UP_TO[self.tracks] * 256 + offset(place) // 256
        code = self.data[index] if index < len(self.data) else 1
        return code + 18 if 2 <= code <= 11 else 0

    def is_free(self, place: Place) -> bool:
        """What the block map says. It knows only the first 35 tracks."""
        track, sector = place
        return track > BAM_TRACKS or bool(self.header[4 * track + 1 + sector // 8] >> sector % 8 & 1)

    def chain(self, first: Place) -> Chain:
        blocks: dict[Place, bytes] = {}
        place, fault = first, None
        while not blocks or place[0]:
            if place in blocks or not self.has(place):
                where = "starts at" if not blocks else "leads from {}/{} to".format(*next(reversed(blocks)))
                fault = f"its sector chain {where} {place[0]}/{place[1]}, "
                fault += "so it loops" if place in blocks else "which is not on the disk"
                break
            block = self.block(place)
            # In the last block, the link's second byte is the index of the last byte in use.
            blocks[place] = block[2:] if block[0] else block[2 : block[1] + 1]
            place = block[0], block[1]
        return Chain(list(blocks), b"".join(blocks.values()), fault)

    @cached_property
    def directory(self) -> Chain:
        return self.chain(DIRECTORY)

    @cached_property
    def entries(self) -> list[Entry]:
        slots = (self.block(place)[at + 2 : at + 32] for place in self.directory.places for at in range(0, 256, 32))
        return [Entry(slot) for slot in slots if slot[0]][:_MOST_ENTRIES]

    def read(self, entry: Entry) -> bytes:
        chain = self.chain(entry.first)
        if chain.fault:
            raise Error(f'{self.source}: "{printable(entry.name)}": {chain.fault}. Make or copy the disk again.')
        return chain.data

    def files(self) -> list[File]:
        return [File(entry.name, entry.kind, self.read(entry)) for entry in self.entries if entry.is_file]


def offset(place: Place) -> int:
    return 256 * (_BLOCKS_UP_TO[place[0] - 1] + place[1])


def place_at(byte: int) -> Place:
    track = bisect_right(_BLOCKS_UP_TO, byte // 256)
    return track, byte // 256 - _BLOCKS_UP_TO[track - 1]


def write_d64(files: Iterable[File], name: bytes = b"", disk_id: bytes = b"00") -> bytes:
    """A 35-track disk with the files in this order. The first PRG is the one that boots."""
    files = list(files)
    _check_fit(files)
    image = bytearray(_BLOCKS_UP_TO[BAM_TRACKS] * 256)
    used = {BAM}

    def write_chain(data: bytes, free: Iterator[Place]) -> Place:
        pieces = [data[at : at + BLOCK_DATA] for at in range(0, len(data) or 1, BLOCK_DATA)]
        places = [next(free) for _ in pieces]
        for place, link, piece in zip(places, [*places[1:], (0, len(pieces[-1]) + 1)], pieces, strict=True):
            image[offset(place) : offset(place) + 2 + len(piece)] = bytes(link) + piece
        used.update(places)
        return places[0]

    free = (place for track in (*range(17, 0, -1), *range(19, BAM_TRACKS + 1)) for place in _interleaved(track, 10))
    entries = [Entry.new(file.name, file.kind, len(file.data), write_chain(file.data, free)) for file in files]
    write_chain(Entry.pack(entries), (place for place in _interleaved(18, 3, first=1) if place != BAM))

    header = bytearray(b"\x12\x01A\0")
    for track in range(1, BAM_TRACKS + 1):
        bits = sum(1 << sector for sector in range(SECTORS[track]) if (track, sector) not in used)
        header += bytes([bits.bit_count()]) + bits.to_bytes(3, "little")
    header += name[:NAME_LENGTH].ljust(18, PADDING) + disk_id[:2].ljust(3, PADDING) + b"2A" + PADDING * 4
    image[offset(BAM) : offset(BAM) + len(header)] = header
    return bytes(image)


def _interleaved(track: int, step: int, first: int = 0) -> Iterator[Place]:
    left = list(range(SECTORS[track]))
    sector = first
    while left:
        sector = next((free for free in left if free >= sector), left[0])
        left.remove(sector)
        yield track, sector
        sector = (sector + step) % SECTORS[track]


def _check_fit(files: list[File]) -> None:
    if len(files) > MOST_FILES:
        raise Error(f"{len(files)} files do not fit a disk, which holds {MOST_FILES}.")
    names = [file.name for file in files]
    for name in names:
        if not 0 < len(name) <= NAME_LENGTH:
            raise Error(f'"{printable(name)}" cannot name a file on a disk: use 1 to {NAME_LENGTH} characters.')
        if names.count(name) > 1:
            raise Error(f'two files on the disk would be named "{printable(name)}". Rename one.')
    if (needed := sum(blocks_for(len(file.data)) for file in files)) > FILE_BLOCKS:
        raise Error(
            f"the files take {needed:,} blocks, and a disk holds {FILE_BLOCKS}. Leave some out, or shrink them."
        )
