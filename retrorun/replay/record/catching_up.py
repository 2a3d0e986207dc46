"""Brings a new build to where a player stood in the old one."""

from collections.abc import Generator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from machines import Error, Failure
from machines.common.machine import HasBeam
from machines.common.probe.slips import Slips
from retrorun.project.names import Target
from retrorun.replay.approved import copy_build
from retrorun.replay.compare.steering import keeping_step
from retrorun.replay.compare.take import Take
from retrorun.replay.language.parsing import parse_script
from retrorun.replay.language.steps import VERSION
from retrorun.replay.play.case import Case
from retrorun.replay.play.player import Player
from retrorun.replay.play.run import Run
from retrorun.replay.record.composing import compose
from retrorun.session.session import Session
from retrorun.session.states import encode_saves


class KeptBuild:
    """A copy of the files of a running game, which a rebuild will overwrite."""

    def __init__(self, game: Session) -> None:
        self.game, self._folder = game, TemporaryDirectory(prefix="retrorun-running-")
        self.target: Target | None = None
        self.slips: dict[int, Slips] = {}  # with which the game itself caught up
        self.saves = Path(self._folder.name, "first.saves")
        self.saves.write_bytes(encode_saves(game.first_saves))
        self.renew()

    def renew(self) -> None:
        """Call it when the game has read another file."""
        with suppress(OSError):
            if isinstance(self.game.machine, HasBeam):
                self.target = copy_build(self.game, Path(self._folder.name))

    def close(self) -> None:
        self._folder.cleanup()


def catch_up(old: KeptBuild, new: KeptBuild) -> Generator[int, None, None]:
    """Plays the old game's input on a freshly started build, by its anchors and with its chance.

    If that ends on another picture, it tries again with the CPUs kept in step, and takes the run that ends more like
    the old one. It yields the frame that it is at, and may be stopped at any time.
    """
    script = parse_script([f"retrorun {VERSION}", *compose(old.game)], Path("this session"))
    script.saves, game, failure = old.saves, new.game, None
    case = Case(script, Target(game.path, game.project), game.settings, "")
    if old.game.chance and game.chance:
        case = replace(case, chance=old.game.chance.taken())
        game.chance.give(case.chance)
    try:
        yield from (game.frame for _ in Player(game, script).frames())
    except Failure as stopped:
        failure = Failure(f"the new build did not get as far: {stopped}")
    if old.target and (failure or _unlike(game, old.game)):
        with suppress(Error), ExitStack() as stack:
            before = replace(case, target=old.target, settings=old.game.settings, slips=old.slips)
            steered, slips = stack.enter_context(Take(case)), dict[int, Slips]()
            yield from _steer(steered, before, slips)
            if not steered.run.stopped and (failure or _unlike(steered.game, old.game) < _unlike(game, old.game)):
                game.restore(steered.game.snapshot())
                game.side_files.adopt(steered.game.side_files.hashes())
                new.slips, game.was_steered, failure = slips, True, None
    if failure:
        raise failure


def _steer(new: Take, before: Case, slips: dict[int, Slips]) -> Generator[int, None, None]:
    with closing(Run(before.start())) as run:
        yield from (run.game.frame for _ in run.frames)
    if run.stopped:
        raise run.stopped
    with Take(before, run.trace) as old, closing(keeping_step(new, old, slips, ())) as frames:
        while next(frames, False):
            yield new.game.frame
    while new.step():
        yield new.game.frame


def _unlike(ours: Session, theirs: Session) -> int:
    """In how many pixels."""
    pictures = ours.machine.pixels, theirs.machine.pixels
    return int(np.count_nonzero(pictures[0] != pictures[1])) if pictures[0].shape == pictures[1].shape else 0
