"""Goes through the pictures of two runs, and gathers those that have no excuse into changes."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import eq

import numpy as np

from retrorun.replay.compare import changes as found
from retrorun.replay.compare.alignment import HALF_SECOND, Alignment
from retrorun.replay.compare.changes import BRIEF, Change
from retrorun.replay.compare.grouping import Groups
from retrorun.replay.compare.pace import Pace
from retrorun.replay.compare.patches import Patch, box_of
from retrorun.replay.compare.pictures import PictureRule, Unknown, differing
from retrorun.replay.compare.reel import Marks, PlayedReel, Reel
from retrorun.replay.compare.reference import Reference
from retrorun.replay.compare.rubbish import START_UP, may_show_rubbish
from retrorun.replay.compare.symptom import Seen
from retrorun.replay.compare.take import Take
from retrorun.replay.language.parsing import LAST_FRAME
from retrorun.replay.language.steps import Compare
from retrorun.replay.play.player import Rules
from retrorun.replay.play.run import Run
from retrorun.replay.results.trace import Checkpoint

_LONGEST_SHIFT = 120  # frames by which we look for a picture that came early or late
_SAME_FOR = 8  # and for how many the pictures must then agree
_SCATTERED, _SCATTERED_WITHIN = 10, 300  # so many changes within so many frames are two different games
_FIRST_STRETCH = 256  # steps. Each is then as long as all before it


class Survey:
    """`run` is the new build's, finished. `take` plays it again."""

    def __init__(self, run: Run, take: Take, reference: Reference, path: Alignment, pace: Pace) -> None:
        self._run, self._takes, self._reference, self._path, self._pace = (
            run,
            (take, reference.take),
            reference,
            path,
            pace,
        )
        self._new, self._old = run.trace, reference.trace
        self.levels = run.levels()[path.new]
        self.levels[0] = Compare.CHECKPOINTS
        self._equal = np.asarray(self._new.pictures)[path.new] == np.asarray(self._old.pictures)[path.old]
        is_rubbish = np.isin(path.old, list(reference.rubbish)) & ~self._equal
        is_rubbish &= ~np.isin(path.new, [check.frame for check in self._new.checks.values()])
        self._equal |= is_rubbish
        self.rubbish = int(is_rubbish.sum())
        self._ruled, self._unpassed = self._doubtful_checks()
        looked_at = self.levels > Compare.CHECKPOINTS
        for step in self._ruled:
            looked_at[max(1, step + 1 - BRIEF) : step + 1] = True
        steps = np.flatnonzero(looked_at & ~self._equal)
        self._steps = deque(steps.tolist())
        self._reel = PlayedReel(take, path.new[steps])
        if reference.take:
            self._old_reel: Reel = PlayedReel(reference.take, path.old[steps])
        else:
            assert reference.expected
            self._old_reel = Reel(self._old, reference.expected.film, take.game.machine.pixels)
        self.rule = PictureRule(self._reel, self._old_reel, path, self._equal, pace.in_step)
        self._groups, self._wrong = Groups(), list[int]()
        self._may_show_rubbish = may_show_rubbish(take)
        self.own_ways: found.OwnWays | None = None
        self.symptom: Seen | None = None

    def stretches(self) -> Iterator[int]:
        """Now and then, and at the first change, it yields a step before which it has looked and both takes played."""
        end = _FIRST_STRETCH
        while end < len(self._path) or self._steps:
            if self._steps and self._steps[0] < end:
                self._look(step := self._steps.popleft())
                if self.has_more_than_rubbish():
                    yield step
                continue
            for reel, take, frames in zip(
                (self._reel, self._old_reel), self._takes, (self._path.new, self._path.old), strict=True
            ):
                reel.picture(int(frames[end]))
                if take:
                    take.reach(int(frames[end]))
            yield end
            end *= 2

    def finish(self) -> None:
        while self._steps:
            self._look(self._steps.popleft())
        for take in filter(None, self._takes):
            take.finish()

    def has_more_than_rubbish(self, step: int = 0) -> bool:
        """Or else, by that step, all the rubbish that it can have."""
        if not (self._wrong and self._may_show_rubbish) or step >= _FIRST_STRETCH:
            return bool(self._wrong)
        return self._path.new[self._wrong[-1]] >= START_UP or len(self._wrong) > HALF_SECOND

    def changes(self) -> list[Change]:
        """So far. Of the changes in two different games, only the first is worth listing."""
        groups, apart = self._groups if self._wrong else Groups(), self.own_ways
        for step, patch in self._doubtful().items():
            if self.levels[step] > Compare.CHECKPOINTS:
                groups.add_patches(int(self._path.new[step]), [patch])
        changes = groups.changes()
        count = sum(each.first < apart.first for each in changes) + 1 if apart else len(changes)
        told = (replace(change, late=self._lateness(change.first)) for change in changes[:count])
        return [*told, *filter(None, (apart, self.rule.flicker()))]

    def wrong_checkpoints(self) -> list[found.WrongCheckpoint]:
        """Once it has finished."""
        doubtful = (name for step in self._doubtful() for name in self._ruled.get(step, ()))
        return list(filter(None, map(self._wrong_checkpoint, dict.fromkeys([*self._unpassed, *doubtful]))))

    def wrong_steps(self) -> list[int]:
        return self._wrong or [step for step in self._doubtful() if self.levels[step] > Compare.CHECKPOINTS]

    def is_only_in_doubt(self) -> bool:
        """Whether all that is wrong is strain, too sparse for the beam to be missing something all the time."""
        return bool(self._doubtful()) and not self.rule.strain.is_mostly_torn()

    def _doubtful(self) -> dict[int, Patch]:
        """Strain is worth listing only where nothing else is."""
        return {} if self._wrong or self.rule.flicker() else self.rule.strain.doubtful()

    def _look(self, step: int) -> None:
        frame, wrong = int(self._path.new[step]), None
        self.rule.awaits_proof = self.rule.strain.is_doubtful and not (self._wrong or self._takes[0].case.slips)
        if self.rule.awaits_proof or self.has_more_than_rubbish():
            self._pace.stop_counting()
        with suppress(Unknown):
            if not self.own_ways:
                wrong = self.rule.wrong(step, self._rules_at(step).masks, partial(self._groups.known, frame))
                if wrong is None:
                    return
        if wrong is not None and not self.symptom and (picture := self._reel.picture(frame)) is not None:
            self.symptom = Seen(frame, np.flatnonzero(wrong), picture[wrong])
        self._unpassed += (name for name in self._ruled.get(step, ()) if wrong is None or self._is_wrong(name, wrong))
        if int(self.levels[step]) > Compare.CHECKPOINTS:
            self._wrong.append(step)
            if not self.own_ways:
                self._groups.add(frame, wrong)
                self.own_ways = self._own_ways(step)

    def _rules_at(self, step: int) -> Rules:
        return self._run.rules.at(int(self._path.new[step]))

    def _own_ways(self, step: int) -> found.OwnWays | None:
        frame = int(self._path.new[step])
        if not self._groups.begins_in(frame):
            return None
        starts = sorted(start for start in self._groups.starts() if frame - start < _SCATTERED_WITHIN)
        if len(starts) >= _SCATTERED and self._equal[step:].mean() < 0.5:
            return found.OwnWays(starts[0], int(self._path.new[-1]))
        return None

    def _lateness(self, frame: int) -> int:
        """By how many frames, if the pictures from here on are the right ones at the wrong time."""
        ours, theirs, due = self._new.pictures, self._old.pictures, int(self._path.old[self._path.step_of(frame)])
        if ours[frame] in theirs[max(0, due - _LONGEST_SHIFT) : due + _LONGEST_SHIFT]:
            for late in sorted(range(-_LONGEST_SHIFT, _LONGEST_SHIFT + 1), key=abs)[1:]:
                shown, wanted = frame + max(late, 0), due + max(-late, 0)
                now, before = ours[shown : shown + _SAME_FOR], theirs[wanted : wanted + _SAME_FOR]
                # A picture that has been due for a while cannot be late, nor one that was on show already early.
                is_new = theirs[due] != theirs[due - 1] if late > 0 else ours[frame] != ours[frame - 1]
                if min(len(now), len(before)) >= min(abs(late), _SAME_FOR) and all(map(eq, now, before)) and is_new:
                    return late
        return 0

    # Checkpoints

    def _doubtful_checks(self) -> tuple[dict[int, list[str]], list[str]]:
        """Those that the rule for pictures can judge, by step; and those that can only be held against their PNGs."""
        ruled: dict[int, list[str]] = {}
        exact, path, expected = [], self._path, self._reference.expected
        for name, (frame, digest) in checkpoints(self._run).items():
            step, old = path.step_of(frame), self._old.checks.get(name)
            if not old or (expected and not expected.is_untouched(name)):
                exact.append(name)
            elif digest != old.hash:
                stands_for = (
                    path.new[step] == frame and path.least_lag[step] <= frame - old.frame <= path.most_lag[step]
                )
                hidden = set(self._rules_at(step).masks) - set(self._run.check_rules[name].masks)
                if stands_for and not hidden and (self._reference.case or name == LAST_FRAME):
                    ruled.setdefault(step, []).append(name)
                elif stands_for or name != LAST_FRAME:
                    exact.append(name)
        return ruled, exact

    def _is_wrong(self, check: str, wrong: Marks) -> bool:
        return bool(differing(wrong, np.zeros_like(wrong), self._run.check_rules[check].masks).any())

    def _wrong_checkpoint(self, name: str) -> found.WrongCheckpoint | None:
        (new, old), expected, frame = self._takes, self._reference.expected, self._new.checks[name].frame
        screen = new.run.screens[name]
        if old and name in self._old.checks and (not expected or expected.is_untouched(name)):
            wanted = old.run.screens[name]
        else:
            assert expected
            wanted = expected.screen(name)
        if screen.shape != wanted.shape:
            return found.WrongCheckpoint(frame, frame, name, None, 0)
        wrong = differing(screen, wanted, self._run.check_rules[name].masks)
        return found.WrongCheckpoint(frame, frame, name, box_of(wrong), int(wrong.sum())) if wrong.any() else None


def checkpoints(run: Run) -> dict[str, Checkpoint]:
    """The last frame is one, unless the replay did not get there or compares no pictures there."""
    skips_last = run.stopped or run.check_rules[LAST_FRAME].level == Compare.CHECKPOINTS
    return {name: check for name, check in run.trace.checks.items() if name != LAST_FRAME or not skips_last}
