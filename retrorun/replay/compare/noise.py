"""Some games take random numbers from their own code, which any rebuild changes. This finds where."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from loaders.common.wording import banked_address
from machines import Error, Failure
from machines.common.machine import Access, Stop
from machines.common.probe.reading import Spot
from retrorun.replay.compare.causes.sites import with_offset
from retrorun.replay.compare.take import Take
from retrorun.replay.play.case import Case
from retrorun.replay.play.noise import Noise, operand_address
from retrorun.session.session import Session

_Reads = dict[tuple[int, int], int]  # by frame and address, in order

_FIRST = 50  # reads, by which we see whether chance chooses their addresses
_EVIDENCE = 3  # different instructions that one place must read
_MOST_PLACES = 4
_MOST_READS, _MOST_HITS = 500_000, 3000
_STRIDE = 4  # bytes between reads that go through data in order
_CONTEXT = 6  # bytes that must be alike, for a place in a build with no symbols


class _Read(NamedTuple):
    frame: int
    spot: Spot  # of the old build's instruction
    address: int | None  # None while other code is there
    value: int


def find_noise(new: Take, old: Take, start: int, frames: int) -> tuple[Noise, ...]:
    """It looks from `start` to `frames`. The evidence is the old build's alone, so a stale pointer is no noise."""
    opcodes = old.finish().game.cpu.probe.first_opcodes()
    readers = _readers_of_code(old, opcodes, start, frames)
    places = {spot: place for spot in readers if (place := _same_place(old.go_to(0), new.go_to(0), spot))}
    # Where chance does not choose the bytes, they make the same level for every player, and other bytes another.
    by_chance = _chosen_by_chance(old, places, frames)
    if by_chance and _read_the_same(new, old, {spot: places[spot] for spot in by_chance}, frames):
        return ()
    # Such places only explain a failure, which is not worth a long search.
    reads = _reads(old, old.case, by_chance, old.trace.frames, _MOST_READS)
    reads = reads or _reads(old, old.case, places, frames, _MOST_HITS)
    is_code = {spot.address + byte for spot in opcodes for byte in range(3)}
    return tuple(_noise(places[spot], its, is_code, spot in by_chance) for spot, its in reads.items())


def _chosen_by_chance(take: Take, spots: Collection[Spot], frames: int) -> list[Spot]:
    case = take.case
    other = {
        name: bytes(byte ^ 0x55 * (n % 4 == 0) for n, byte in enumerate(words))
        for name, words in case.chance.values.items()
    }
    if not other:
        return []
    cases = case, replace(case, chance=case.chance._replace(values=other))
    ours, theirs = (_reads(take, each, spots, frames, _FIRST, is_enough=True) for each in cases)
    return [spot for spot in ours if any(a[1] != b[1] for a, b in zip(ours[spot], theirs[spot], strict=False))]


def _read_the_same(new: Take, old: Take, places: Mapping[Spot, str], frames: int) -> bool:
    """Where only a few bytes have changed, chance may well have missed them."""
    ours = _each_read(new, new.case, places, frames, _MOST_READS)
    theirs = _each_read(old, old.case, {spot: banked_address(*spot) for spot in places}, frames, _MOST_READS)
    return all(a and b and a[1:] == b[1:] for a, b in itertools.zip_longest(ours, theirs))


def _reads(
    take: Take, case: Case, spots: Collection[Spot], frames: int, most: int, *, is_enough: bool = False
) -> dict[Spot, _Reads]:
    """A place that makes `most` reads is left out, unless that `is_enough`."""
    reads: dict[Spot, _Reads] = {spot: {} for spot in spots}
    counts = Counter[Spot]()
    for read in _each_read(take, case, {spot: banked_address(*spot) for spot in spots}, frames, most):
        counts[read.spot] += 1
        if read.address is not None:
            reads[read.spot][read.frame, read.address] = read.value
    return {spot: its for spot, its in reads.items() if is_enough or counts[spot] < most}


def _each_read(take: Take, case: Case, places: Mapping[Spot, str], frames: int, most: int) -> Iterator[_Read]:
    """Up to so many from each place. It plays no further than it is asked to."""
    if not places:
        return
    twin, made = take.twin_of(case), list[_Read]()
    game, counts = twin.game, Counter[Spot]()

    def note(spot: Spot, stop: Stop) -> None:
        operand = game.cpu.disassemble(stop.pc).reads
        at = operand_address(game, operand) if operand else None
        made.append(_Read(game.frame, spot, at, 0 if at is None else game.cpu.peek(at, 1)[0]))
        counts[spot] += 1
        if counts[spot] == most:
            watches.pop(spot)()

    watches = {spot: game.watch(place, partial(note, spot)) for spot, place in places.items()}
    with suppress(Failure):
        while watches and game.frame < min(frames, take.trace.frames):
            twin.advance(is_unseen=True)
            yield from made
            made.clear()
    yield from made


def _readers_of_code(take: Take, opcodes: Mapping[Spot, int], start: int, frames: int) -> list[Spot]:
    """Code that has been written over is data."""
    readers: dict[Spot, set[int]] = defaultdict(set)
    game, hits = take.go_to(start), itertools.count()

    def note(stop: Stop) -> None:
        spot, opcode = Spot(stop.pc, game.cpu.bank_at(stop.pc)), game.cpu.peek(stop.address, 1)[0]
        if next(hits) == _MOST_HITS:
            watches.close()
        if len(readers[spot]) < _EVIDENCE and opcodes.get(Spot(stop.address, game.cpu.bank_at(stop.address))) == opcode:
            if (operand := game.cpu.disassemble(stop.pc).reads) and (operand.register or operand.pointer is not None):
                readers[spot].add(stop.address)

    with ExitStack() as watches:
        watches.callback(game.watches.add_each(game.cpu, {spot.address for spot in opcodes}, None, Access.READ, note))
        take.play_to(frames)
    return [spot for spot, read in readers.items() if len(read) >= _EVIDENCE][:_MOST_PLACES]


def _same_place(old: Session, new: Session, spot: Spot) -> str | None:
    near = old.memory.symbols.nearest(*spot)
    if near and near[0] in new.memory.symbols:
        return with_offset(*near)
    try:
        was, now = (game.cpu.peek(spot.address, _CONTEXT, spot.bank) for game in (old, new))
    except Error:
        return None
    return banked_address(*spot) if was == now else None


def _noise(place: str, reads: _Reads, code: set[int], is_chance: bool) -> Noise:
    """A place that also goes through art or tables byte by byte keeps the new build's, changed or not."""
    addresses = [address for _, address in reads]
    is_scattered = sum(abs(a - b) <= _STRIDE for a, b in itertools.pairwise(addresses)) < len(addresses) / 4
    if not is_scattered and sum(address in code for address in addresses) < len(addresses) / 2:
        reads = {key: value for key, value in reads.items() if key[1] in code}
    values = defaultdict(set)
    for (_, address), value in reads.items():
        values[address].add(value)
    steady = {address: min(seen) for address, seen in values.items() if len(seen) == 1}
    return Noise(place, steady, {key: value for key, value in reads.items() if key[1] not in steady}, is_chance)
