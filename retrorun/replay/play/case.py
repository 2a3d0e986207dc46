"""From a replay to the runs that it asks for: which game, with which settings and saves."""

import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from urllib.parse import quote

from loaders.common.loader import find_loader
from machines import Error
from machines.common.probe.slips import Slips, slip_at_once
from retrorun.project.names import Target, find_target
from retrorun.replay.language.parsing import read_script
from retrorun.replay.language.steps import Script
from retrorun.replay.play.noise import Noise, give_noise
from retrorun.replay.play.player import Player
from retrorun.replay.results.folder import stored_chance
from retrorun.replay.results.trace import Trace
from retrorun.session.chance import NO_CHANCE, Chance
from retrorun.session.opening import check_settings, power_on
from retrorun.session.session import Session
from retrorun.session.states import read_saves


@dataclass(frozen=True)
class Case:
    """One run of a replay. A list in `set` makes several."""

    script: Script
    target: Target
    settings: Mapping[str, str]
    variant: str  # such as "video-cga"; empty where the replay has no list
    chance: Chance = NO_CHANCE  # what its expected results say that the game read
    slips: Mapping[int, Slips] = field(default_factory=dict)  # by frame, to keep in step with another build
    # Clocks for which the CPU is held after other frames, or hurried, to try whether something depends on timing.
    burden: Mapping[int, int] = field(default_factory=dict)
    not_before: Mapping[int, int] = field(default_factory=dict)  # frames, by anchor, that go with the slips
    noise: tuple[Noise, ...] = ()
    delay: Fraction = Fraction(0)  # as `Storage.delay`

    @property
    def name(self) -> str:
        return f"{self.script.path} [{self.variant}]" if self.variant else str(self.script.path)

    @property
    def is_helped(self) -> bool:
        """By luck of another build's that results cannot keep, so that no test would play this run by itself."""
        return bool(self.slips or self.noise)

    def as_played(self, trace: Trace) -> "Case":
        """This case with the settings that a run of it worked out, so that they need not be worked out again."""
        return replace(self, settings=trace.settings)

    def let_go_at(self, frame: int) -> "Case":
        """With no steering from there on."""
        slips = {at: its for at, its in self.slips.items() if at < frame}
        return replace(self, slips=slips, not_before={k: at for k, at in self.not_before.items() if at < frame})

    def power_on(self) -> Session:
        game = power_on(self.target, self.settings, read_saves(self.script.saves) if self.script.saves else {})
        if game.chance:
            game.chance.give(self.chance)
        burdens = {frame: slip_at_once(clocks) for frame, clocks in self.burden.items() if frame not in self.slips}
        game.slips = {**burdens, **self.slips} if burdens else self.slips  # which may still be growing
        for noise in self.noise:
            give_noise(game, noise)
        game.machine.storage.delay = self.delay
        return game

    def start(self) -> Player:
        return Player(self.power_on(), self.script, self.not_before)


def variants(script: Script) -> dict[str, dict[str, str]]:
    """The settings of each run, by its name."""
    lists = [key for key, setting in script.settings.items() if len(setting.values) > 1]
    choices = itertools.product(*(setting.values for setting in script.settings.values()))
    runs = [dict(zip(script.settings, values, strict=True)) for values in choices]
    return {"_".join(f"{key}-{quote(run[key], safe='')}" for key in sorted(lists)): run for run in runs}


def cases(
    script: Script, game: str | None = None, settings: Mapping[str, str] | None = None, chance: Chance | None = None
) -> list[Case]:
    """`game` and `settings`, from the command line, take the place of the replay's."""
    inherited: Mapping[str, str] = {}
    if game is None:
        target = _own_target(script)
    else:
        target = find_target(game)
        # Another build of a project's game still runs with that project's settings.
        with suppress(Error):
            project = None if target.project else _own_target(script, must_exist=False).project
            inherited = project.settings if project else {}
    loader = find_loader(target.path)
    for key, (line, values) in script.settings.items():
        for value in values:
            check_settings(loader, {key: value}, f"{script.path}:{line}")
    # A setting from the command line stands for all the values that the replay lists for it.
    given = settings or {}
    kept = {
        key: given[key] if given[key] in values else values[0]
        for key, (_, values) in script.settings.items()
        if key in given
    }
    return [
        Case(script, target, {**inherited, **run, **given}, name, chance or stored_chance(script.path, name))
        for name, run in variants(script).items()
        if kept.items() <= run.items()
    ]


def first_case(replay: Path, game: str | None = None, settings: Mapping[str, str] | None = None) -> Case:
    """The run to use in commands that play a replay only once."""
    return cases(read_script(replay), game, settings)[0]


def case_with(runs: Sequence[Case], settings: Mapping[str, str]) -> Case:
    """Of a replay's runs, the first that has the most of these settings."""
    own = variants(runs[0].script)
    return max(runs, key=lambda case: len(own[case.variant].items() & settings.items()))


def _own_target(script: Script, *, must_exist: bool = True) -> Target:
    try:
        target = find_target(script.game, script.path.parent)
        if must_exist:
            find_loader(target.path)
    except Error as error:
        raise Error(f"{script.path}:{script.game_line}: {error}") from None
    return target
