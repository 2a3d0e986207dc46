"""Ways to play the new build again, each of which takes away something that is no fault of its own."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace

from retrorun.replay.compare.changes import Change, Crash, FalseLine, Flicker, PictureChange, WrongCheckpoint
from retrorun.replay.compare.comparing import Comparison
from retrorun.replay.compare.judgement import Judgement
from retrorun.replay.compare.noise import find_noise
from retrorun.replay.compare.side_effects import SideEffects
from retrorun.replay.compare.steering import Steered
from retrorun.replay.compare.symptom import Lookout
from retrorun.replay.compare.take import Take
from retrorun.replay.language import steps
from retrorun.replay.play.case import Case
from retrorun.session.chance import NO_CHANCE

_BEFORE_NOISE, _AFTER_NOISE = 600, 200  # frames around the first change, in which it is sought
_LARGEST_OBJECT = 10_000  # pixels
_MOST_STRAYED = 16  # frames that a remedy may spoil before the first change

# It is given the old build's take, and gives the new one's unless that would be of no use.
Remedy = Callable[[Judgement, Comparison, Take], Take | None]


def is_beyond_remedy(judgement: Judgement) -> bool:
    """Nothing excuses a crash, or a frame over its budget: steering would give back the very cycles that it lost."""
    lines = {step.line for step in judgement.case.script.steps if isinstance(step.action, steps.ExpectBusy)}
    return any(
        isinstance(change, Crash) or (isinstance(change, FalseLine) and change.line in lines)
        for change in judgement.changes
    )


def may_be_steered(judgement: Judgement, old: Take) -> bool:
    """Where only the flicker differs, both builds have played the same game."""
    return old.has_beam and not all(isinstance(change, Flicker) for change in judgement.changes)


def steer(new: Steered, judgement: Judgement, comparison: Comparison, effects: SideEffects) -> Take | None:
    """The new build, kept in step until the correction would be too large. None if the first change would stay.

    It stops early, with None, once it is seen to have a side effect.
    """
    symptom = comparison.symptom
    lookout = Lookout(symptom, symptom.first - judgement.old_frame(symptom.first) if symptom else 0)
    with closing(new.frames()) as frames:
        for is_small in frames:
            if lookout.has_seen_it(new.game.machine, frame := new.game.frame):
                return None
            if not is_small:
                return new.let_go_at(frame) if frame > judgement.first_change else None
            if not comparison.has_seen_all_effects and effects.keep_up():
                return None
    return new if new.case.slips and not new.game.crashed else None


def with_old_noise(judgement: Judgement, comparison: Comparison, old: Take) -> Take | None:
    changes = [each for each in judgement.changes if not isinstance(each, WrongCheckpoint)]
    if not old.has_beam or (len(changes) < 3 and all(map(_is_one_still_object, changes))):
        return None
    first, last = max(judgement.first_change - _BEFORE_NOISE, 0), judgement.first_change + _AFTER_NOISE
    if not (noise := find_noise(comparison.takes[0], old, first, last)):
        return None
    case = replace(judgement.case.as_played(judgement.new), noise=noise)
    return Take(case) if all(each.is_chance for each in noise) else _unless_hopeless(case, judgement, comparison)


def _is_one_still_object(change: Change) -> bool:
    """Noise never looks like that, so the search for it can be saved."""
    if not isinstance(change, PictureChange):
        return False
    return change.box == change.reach and change.times == 1 and change.pixels < _LARGEST_OBJECT


def with_true_chance(judgement: Judgement, comparison: Comparison, old: Take) -> Take | None:
    """A timer may be read to steady a raster split, and not for chance."""
    chance, given = old.game.chance, judgement.case.chance
    if not (chance and judgement.was_given_chance and chance.tells_time(given)):
        return None
    return _unless_hopeless(replace(judgement.case.as_played(judgement.new), chance=NO_CHANCE), judgement, comparison)


def _unless_hopeless(case: Case, best: Judgement, comparison: Comparison) -> Take | None:
    """It gives up on a run that has the same first change, or that goes wrong sooner."""
    assert best.old
    lookout, first, strayed = Lookout(comparison.symptom), min(best.first_change, best.new.frames), 0
    with ExitStack() as unless_kept:
        take = unless_kept.enter_context(Take(case))
        while take.step():
            if lookout.has_seen_it(take.game.machine, frame := take.game.frame):
                return None
            if frame < first and take.trace.pictures[frame] != best.new.pictures[frame]:
                strayed += best.new.pictures[frame] == best.old.pictures[min(best.old_frame(frame), best.old.frames)]
                if strayed > _MOST_STRAYED:
                    return None
        unless_kept.pop_all()
    return take
