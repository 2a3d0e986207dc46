"""Whether a variable parted by luck: which read it was, and the line of a replay that would pin it."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import zip_longest

import numpy as np

from machines.common.machine import Access, Stop
from machines.common.probe.reading import Level, Spot
from machines.common.probe.slips import slip_at_once
from retrorun.replay.compare.causes.image import Image
from retrorun.replay.compare.causes.layout import Layout
from retrorun.replay.compare.causes.sites import in_view, instruction_at, place_at, register_in
from retrorun.replay.compare.causes.trials import LEAD_UP, Stage
from retrorun.replay.compare.causes.variables import Story
from retrorun.replay.compare.causes.writers import Written
from retrorun.replay.compare.findings import Fork, Luck
from retrorun.session.chance import NOTHING_NOTED, Read
from retrorun.session.session import Session

_NUDGE = 23e-6  # seconds in each frame, by which we try whether a value depends on timing
_TRAIL = 40  # instructions before a write, in which its value may have been read


def own_code_fork(stage: Stage, place: str, frame: int) -> Fork | None:
    """`place` is known to have read the game's code. If it has gone by this frame, it only copied that at the start."""
    game = stage.takes[0].go_to(frame)
    address = game.memory.symbol(place).address
    return Fork(Luck.OWN_CODE, frame, instruction_at(game, address)) if game.cpu.disassemble(address).reads else None


def fork_in(stage: Stage, layout: Layout, story: Story) -> Fork | None:
    pairs = zip(story.new, story.old, strict=False)
    if not (unlike := [(new, old) for new, old in pairs if new.stored != old.stored]):
        return None
    (new, old), frame = unlike[0], story.variable.since
    for luck, address, source in _lucky_reads(stage, layout, story, new):
        game = stage.takes[0].go_to(frame)
        # A line gives one value, so it would make a constant of what is read again and again.
        runs = max(_runs(layout.new, new.spot), _runs(layout.old, old.spot))
        return Fork(luck, frame, instruction_at(game, address), source, _pin(game, new, old) if runs == 1 else None)
    return None


def _lucky_reads(stage: Stage, layout: Layout, story: Story, write: Written) -> Iterator[tuple[Luck, int, str]]:
    """Among the instructions before a write, the likeliest first: the luck, the address and any source of chance."""
    game, frame = stage.new, story.variable.since
    stage.go_to(frame)
    odd, is_race = _first_odd_read(stage), _depends_on_timing(stage, story)
    has_drifted = stage.old_frame(frame) != frame
    if not (odd or is_race or has_drifted):
        return
    lately = _instructions_before(stage, write.spot, frame)
    operands = {at: place for at in lately if (place := _operand(layout, at)) is not None}
    inputs = [
        at for at in lately if operands.get(at, -1) in layout.new.chips or game.cpu.disassemble(at).text[:3] == "in "
    ]
    if odd:
        yield from ((Luck.CHANCE, at, odd.source) for at in lately if _after(game, at).address == odd.address)
    if has_drifted:
        clocks = _clocks_among(stage, layout, set(operands.values()), frame - 1)
        yield from ((Luck.CLOCK, at, "") for at, place in operands.items() if place in clocks)
    if is_race:
        yield from ((Luck.RACE, at, "") for at in inputs)
        yield Luck.CYCLES, write.spot.address, ""


def _instructions_before(stage: Stage, spot: Spot, frame: int) -> list[int]:
    """Their addresses, the latest first, as an instruction is first reached in a frame."""
    game, trail = stage.takes[0].go_to(frame - 1), list[Spot]()

    def note(stop: Stop) -> None:
        trail.extend(game.cpu.probe.last_instructions(_TRAIL))
        watching.close()

    with ExitStack() as watching:
        game.cpu.probe.start(Level.INSTRUCTIONS)
        watching.callback(game.watches.add_each(game.cpu, [spot.address], spot.bank, Access.EXECUTE, note))
        stage.takes[0].play_to(frame)
    game.cpu.probe.stop()
    return [each.address for each in reversed(trail)]


def _operand(layout: Layout, address: int) -> int | None:
    """The place that an instruction of the game's own names."""
    game = layout.new.game
    if (place := game.cpu.probe.place_of(in_view(game, address))) is None:
        return None
    decoded = layout.new.decode(place)
    return None if decoded.address is None else game.cpu.probe.place_of(in_view(game, decoded.address))


def _first_odd_read(stage: Stage) -> Read | None:
    """The first value that the new build has had from chance, and the old one has not."""
    ours, theirs = (game.chance.since(NOTHING_NOTED) if game.chance else [] for game in (stage.new, stage.old))
    pairs = zip_longest(ours, theirs[: len(ours)])
    return next((a for a, b in pairs if not b or (a.source, a.given) != (b.source, b.given)), None)


def _clocks_among(stage: Stage, layout: Layout, places: set[int], frame: int) -> set[int]:
    """Those that differ at the same point of the play, but not at the same time since power-on."""
    asked = np.array(sorted(places), np.int64)
    stage.go_to(frame)
    apart = set(layout.unlike_among(asked).tolist())
    if apart:
        stage.takes[1].go_to(frame)
    return apart - set(layout.unlike_among(asked).tolist())


def _depends_on_timing(stage: Stage, story: Story) -> bool:
    take, game, since = stage.takes[0], stage.new, story.variable.since
    frames, clocks = range(max(since - LEAD_UP, 0), since), round(_NUDGE * game.cpu.probe.clock_rate)
    values = set()
    for slip in (0, clocks, -clocks):
        take.go_to(frames.start)
        with take.twin.slipping({**game.slips, **dict.fromkeys(frames if slip else (), slip_at_once(slip))}):
            take.play_to(since + 1)
        values.add(story.effect.look(game).item())
    return len(values) > 1


def _runs(image: Image, spot: Spot) -> int:
    place = image.game.cpu.probe.place_of(spot)
    return 0 if place is None else int(image.runs(np.array([place]))[0])


def _pin(game: Session, new: Written, old: Written) -> str:
    """A register is better than memory, because the game may go on with it."""
    value = int.from_bytes(old.stored, "little")
    if register := register_in(game, new.instruction.text):
        return f"poke {register} {value} at {place_at(game, new.spot)}"
    place = place_at(game, in_view(game, new.address))
    return f"poke {place}:{len(old.stored)} {value} at {place_at(game, _after(game, new.spot.address))}"


def _after(game: Session, address: int) -> Spot:
    return in_view(game, address + game.cpu.disassemble(address).length)
