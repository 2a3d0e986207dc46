"""Plays a replay's steps on a game, a frame at a time."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from loaders.common.toolchains.facts import Comment
from loaders.common.wording import count
from machines import Error, Failure
from machines.common.machine import HasMouse, Stop
from retrorun.profiling.budget import Meter, find_waits
from retrorun.profiling.profiler import probe_of
from retrorun.replay.language import steps
from retrorun.replay.language.steps import MOST_FRAMES, Box, Compare, Script, Step
from retrorun.replay.play import anchors
from retrorun.replay.results.trace import Anchored
from retrorun.session.conditions import Condition
from retrorun.session.events import Happened
from retrorun.session.guards import Trip, watch_guards
from retrorun.session.session import Session

# A press starts something before the key is up, so one of up to this many frames counts as part of the next `until`.
LONGEST_PRESS = 30
_NEVER = -MOST_FRAMES


class Rules(NamedTuple):
    """What is compared."""

    level: Compare = Compare.ALL
    masks: tuple[Box, ...] = ()


class Unmet(NamedTuple):
    frame: int
    line: int
    sentence: str


class Timeout(Failure):
    """An anchor did not come."""


class Player:
    """Its constructor checks every name in the script against the game."""

    def __init__(self, game: Session, script: Script, not_before: Mapping[int, int] | None = None) -> None:
        self.game, self._not_before = game, not_before or {}
        self.script = script
        self.rules = Rules()
        self.anchored: list[Anchored] = []
        self.unmet: list[Unmet] = []
        self.begun: list[int] = []  # the frame at which each step so far began
        self.first_poked: dict[int, int] = {}  # by line: the frame after which a `poke ... at` first reached its label
        self.on_check: Callable[[str], None] = lambda name: None
        self.checks_guards = bool(script.path.name)  # in a replay, not in a line that a script gave
        self._tripped: set[Comment] = set()
        self._tests: list[tuple[steps.Anchor, Callable[[], bool]]] = []
        self._pressed = _NEVER
        self._unpoked: dict[int, Step] = {}
        self._budget: tuple[Step, Meter] | None = None
        self._watches = ExitStack()
        self._masked = np.zeros(game.machine.pixels.shape, bool)
        for step in script.steps:
            try:
                self._prepare(step.action)
            except Error as error:
                raise Error(f"{script.path}:{step.line}: {error}" if step.line else error) from None

    def frames(self, last: int | None = None) -> Generator[None, None, None]:
        """Yields after each frame, up to `last`. Raises `Failure` if the guest fails or an anchor does not come."""
        game = self.game
        tracker = anchors.Tracker(game, self._tests)
        with self._watches:
            self._watches.callback(tracker.close)
            self._watches.callback(self._end_budget, is_cut_short=True)
            if self.checks_guards:
                self._watches.enter_context(watch_guards(game, self._trip))
            for frames in self._runs(tracker):
                if game.frame + frames > MOST_FRAMES:
                    raise Error(f"{self.script.path}: runs for more than {MOST_FRAMES:,} frames. Split it.")
                for _ in range(frames):
                    if game.frame == last:
                        return
                    while game.advance():
                        pass
                    if len(tracker.arrivals) < len(self._tests):
                        tracker.after_frame()
                    yield
            self._end_budget()
        for step in self._unpoked.values():
            self.unmet.append(Unmet(game.frame, step.line, f"`{step.text}` did nothing: the label was never reached"))

    def _trip(self, trip: Trip) -> None:
        if trip.comment not in self._tripped:
            self._tripped.add(trip.comment)
            self.unmet.append(Unmet(self.game.frame + 1, 0, trip.sentence))

    def _prepare(self, action: steps.Action) -> None:
        game = self.game
        match action:
            case steps.Hold(names) | steps.Release(names) | steps.Tap(names):
                for name in names:
                    game.keys_named(name)
            case steps.Type(text):
                for character in text:
                    game.keys_typing(character)
            case steps.Mouse() if not isinstance(game.machine, HasMouse):
                raise Error(f"{game.machine.name} has no mouse.")
            case steps.Until(anchor):
                self._tests.append((anchor, anchors.prepare(game, anchor)))
            case steps.Expect(condition):
                anchors.prepare(game, condition)
            case steps.ExpectBusy(budget):
                probe_of(game)
                find_waits(game, budget.waits if budget else ())
            case steps.Poke(place, value, label):
                Condition(place, "==", value).holds(game.memory)
                if label:
                    anchors.prepare(game, Happened("label", label))
            case steps.Mask():
                area = action.box.area if action.box else np.s_[:, :]
                self._masked[area] = action.box is not None
                if not self._masked[area].size or self._masked.all():
                    height, width = game.machine.pixels.shape
                    raise Error(f"masks must cover some of the {width}x{height} screen, but not all of it.")

    def _runs(self, tracker: anchors.Tracker) -> Iterator[int]:
        """Does the steps that take no time, and yields how many frames to run before the next step."""
        game = self.game
        tapped: int | None = None  # when the last tap began, if only anchors have followed it
        previous: steps.Action | None = None
        for step in self.script.steps:
            self.begun.append(game.frame)
            match action := step.action:
                case steps.Wait(frames):
                    # An anchor can arrive before the tap that caused it is over. The wait still counts from it.
                    if isinstance(previous, steps.Until) and tapped is not None and self.anchored[-1].arrived > tapped:
                        end = max(game.frame, self.anchored[-1].arrived + frames)
                        self.anchored[-1] = self.anchored[-1]._replace(origin=end - frames)
                        frames = end - game.frame
                    yield frames
                case steps.Tap() | steps.Type():
                    taps = [action.names] if isinstance(action, steps.Tap) else map(game.keys_typing, action.text)
                    for names in taps:
                        tapped = self._pressed = game.frame
                        for held, frames in game.tap_phases(names):
                            game.set_held(held)
                            yield frames
                case steps.Until():
                    yield from self._until(step, action, tracker)
                case _:
                    self._do(step)
            if not isinstance(action, steps.Tap | steps.Type | steps.Until):
                tapped = None
            previous = action

    def _until(self, step: Step, until: steps.Until, tracker: anchors.Tracker) -> Iterator[int]:
        game, index, reached = self.game, len(self.anchored), self.game.frame
        began = self._pressed if reached - self._pressed <= LONGEST_PRESS else reached
        self._pressed = _NEVER
        tracker.reach(index)
        while len(tracker.arrivals) <= index:
            if game.frame - reached >= until.within:
                why = self._why_not(until.anchor, tracker)
                raise Timeout(f"{step} did not come in {count(until.within, 'frame')}{why}")
            yield 1
        arrived = max(tracker.arrivals[index], self._not_before.get(index, 0))
        yield max(arrived - game.frame, 0)
        self.anchored.append(Anchored(until.text, began, reached, arrived, game.frame))

    def _why_not(self, anchor: steps.Anchor, tracker: anchors.Tracker) -> str:
        if isinstance(anchor, Condition):
            return f": {anchors.describe(self.game, anchor)}"
        if isinstance(anchor, Happened) and anchor.kind != "label":
            others = [event.name for event in tracker.passed_over if event.kind == anchor.kind]
            if not others:
                return f": no {anchor.kind} came at all since the anchor before"
            return f", though these did: {', '.join(list(dict.fromkeys(others))[:10])}"
        return ""

    def _do(self, step: Step) -> None:
        game = self.game
        match action := step.action:
            case steps.Hold(names):
                self._pressed = game.frame
                game.hold(*names)
            case steps.Release(names):
                game.release(*names)
            case steps.Mouse(right, down):
                game.mouse(right, down)
            case steps.Check(name):
                game.log("check", name)
                self.on_check(name)
            case steps.Expect(condition) if not condition.holds(game.memory):
                sentence = f"{step} is false: {anchors.describe(game, condition)}"
                self.unmet.append(Unmet(game.frame, step.line, sentence))
            case steps.ExpectBusy(budget):
                self._end_budget()
                if budget:
                    self._budget = step, Meter(game, budget)
            case steps.Poke():
                self._poke(step, action)
            case steps.Mask(box):
                self.rules = self.rules._replace(masks=(*self.rules.masks, box) if box else ())
            case Compare():
                self.rules = self.rules._replace(level=action)

    def _end_budget(self, *, is_cut_short: bool = False) -> None:
        if not self._budget:
            return
        (step, meter), self._budget = self._budget, None
        meter.close()
        if not meter.frames and not is_cut_short:
            sentence = f"{step} did nothing: it holds for the frames after it, and there are none"
            self.unmet.append(Unmet(self.game.frame, step.line, sentence))
        elif meter.frames_over:
            worst = f"{meter.worst.worst:,} cycles, or {meter.worst.worst / max(meter.worst.cycles, 1):.1%} of a frame"
            sentence = (
                f"{step} is false in {count(meter.frames_over, 'frame')}. Frame {meter.worst_frame} reached {worst}"
            )
            self.unmet.append(Unmet(meter.first_over, step.line, sentence))

    def _poke(self, step: Step, poke: steps.Poke) -> None:
        memory = self.game.memory

        def write(stop: Stop | None) -> None:
            try:
                if stop is None:
                    memory[poke.place] = memory.number(poke.value)
                elif self._unpoked.pop(step.line, None) or not poke.once:
                    self.first_poked.setdefault(step.line, self.game.frame)
                    memory.poke(poke.place, memory.number(poke.value))
            except Error as error:
                raise Error(f"{self.script.path}:{step.line}: {error}") from None

        if poke.label:
            self._unpoked[step.line] = step
            self._watches.callback(self.game.watch(poke.label, write))
        else:
            write(None)
