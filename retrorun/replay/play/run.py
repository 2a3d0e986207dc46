"""Plays a replay and notes what it gives."""

from bisect import bisect_right
from collections import deque
from collections.abc import Generator
from contextlib import closing
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import Self

import numpy as np

from machines import Failure
from machines.common.machine import HasCpu
from machines.common.record import U8
from retrorun.replay.language.parsing import LAST_FRAME
from retrorun.replay.language.steps import Check, Expect, ExpectBusy
from retrorun.replay.play.player import Player, Rules
from retrorun.replay.results.trace import Checkpoint, Trace, picture_hash, sound_hash
from retrorun.replay.results.writes import Writes
from retrorun.session.chance import Chance

BLANK_FRAME = 2
_MOST_KNOWN = 1 << 14  # hashes, by the machine's keys


class RuleBook(list[tuple[int, Rules]]):
    """Each with the first frame that it holds for."""

    def at(self, frame: int) -> Rules:
        return self[bisect_right(self, frame, key=itemgetter(0)) - 1][1]

    def levels(self, first: int, end: int) -> U8:
        """The `compare` in force at each of these frames."""
        levels = np.zeros(end - first, np.uint8)
        for start, rules in self[bisect_right(self, first, key=itemgetter(0)) - 1 :]:
            levels[max(start - first, 0) :] = rules.level
        return levels


class Run:
    """Plays to the replay's end, or until the game fails. With `in_full`, it keeps all that expected results need."""

    def __init__(self, player: Player, *, in_full: bool = False) -> None:
        self.player, self.game = player, player.game
        game = self.game
        self.trace = Trace(dict(game.settings), dict(game.boot.roms), game.build, game.machine.pixels.shape)
        self.trace.anchors = player.anchored
        self.rules = RuleBook()
        self.check_rules: dict[str, Rules] = {}
        self.screens: dict[str, U8] = {}  # at the checkpoints
        self.writes = Writes() if in_full else None
        self.clock_rate = game.machine.probe.clock_rate if isinstance(game.machine, HasCpu) else 0
        self.blank: int | None = None  # the hash of `BLANK_FRAME`, if a CPU has by then drawn nothing
        self.has_ended = False
        self.notices = game.notices
        self.was_given_chance = False  # any value other than the true one
        self._fitting_chance: Chance | None = None  # of what it was given, if that replaced any
        self.stopped: Failure | None = None
        self.exit_fault: str | None = None
        player.on_check = self._check
        self._played = player.frames()
        # Yields at power-on and after each frame.
        self.frames = self._play()

    def step(self) -> bool:
        """Takes the next of `frames`, and says whether there was one."""
        return next(self.frames, False) is None

    def advance(self, count: int | None) -> None:
        """Takes `count` items from `frames`, or all of them if it is None. The first item is power-on."""
        deque(islice(self.frames, count), maxlen=0)

    def finish(self) -> Self:
        self.advance(None)
        return self

    def finish_blind(self) -> Self:
        """Only to learn how it ends. After the last anchor nothing is drawn, sounded or added to the trace."""
        anchors = len(self.player.script.anchors())
        while self.step() and len(self.trace.anchors) < anchors:
            pass
        self.game.machine.is_unseen = self.game.machine.is_unheard = True
        try:
            deque(self._played, maxlen=0)
        except Failure as failure:
            self.stopped = failure
        return self.finish()

    def close(self) -> None:
        self.frames.close()
        self.game.close()

    def better_chance(self, given: Chance) -> Chance | None:
        """What it should be given, if so far that does not fit."""
        if not self.has_ended:
            self._note_chance()
        return None if self._fitting_chance == given else self._fitting_chance

    def compares_nothing(self) -> bool:
        """So far."""
        asks = any(isinstance(step.action, Check | Expect | ExpectBusy) for step in self.player.script.steps)
        return not (asks or self.levels()[1:].any())

    def levels(self) -> U8:
        """The `compare` in force at each frame."""
        return self.rules.levels(0, self.trace.frames + 1)

    def _play(self) -> Generator[None, None, None]:
        """Some machines take only microseconds over a frame, so every call in this loop shows."""
        player, game, trace, writes = self.player, self.game, self.trace, self.writes
        machine = game.machine
        add_picture, add_sound = trace.pictures.append, trace.sounds.append
        pixels, samples, has_cpu = machine.pixels, machine.samples, bool(self.clock_rate)
        known_picture = lru_cache(_MOST_KNOWN)(lambda key, masks: picture_hash(pixels, masks))
        known_sound = lru_cache(_MOST_KNOWN)(lambda key: sound_hash(samples()))
        rules, rate, picture, sound, sound_key = None, None, 0, 0, 0
        try:
            with closing(self._played) as frames:
                for _ in chain([None], frames):
                    if player.rules is not rules:
                        rules = player.rules
                        self.rules.append((game.frame, rules))
                        picture = picture_hash(pixels, rules.masks)
                    elif machine.redrawn and not machine.is_unseen:
                        key = machine.picture_key
                        picture = known_picture(key, rules.masks) if key else picture_hash(pixels, rules.masks)
                    if not sound_key or sound_key != machine.sound_key:
                        sound_key = machine.sound_key
                        sound = known_sound(sound_key) if sound_key else sound_hash(samples())
                    add_picture(picture)
                    add_sound(sound)
                    if has_cpu or rate is None:
                        if machine.frame_rate is not rate:
                            rate = machine.frame_rate
                            if not trace.rates or rate != trace.rates[-1][1]:
                                trace.rates.append((game.frame, rate))
                        if game.frame == BLANK_FRAME and (pixels == pixels[0, 0]).all():
                            self.blank = picture
                    if writes:
                        writes.add_frame(machine)
                    yield
        except Failure as failure:
            self.stopped = failure
        self.exit_fault, self.notices = game.exit_fault, list(game.notices)
        self._note_chance()  # now, since the game may be played further
        trace.side_files = game.side_files.hashes()
        self._check(LAST_FRAME)
        self.has_ended = True

    def _note_chance(self) -> None:
        if chance := self.game.chance:
            self.was_given_chance = chance.has_replaced()
            self._fitting_chance = chance.fitting() if self.was_given_chance else None

    def _check(self, name: str) -> None:
        game, rules = self.game, self.player.rules
        self.trace.checks[name] = Checkpoint(game.frame, picture_hash(game.machine.pixels, rules.masks))
        self.check_rules[name] = rules
        if self.writes:
            self.screens[name] = game.screen
