"""Goes through the pictures of two runs, and gathers those that have no excuse into changes."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from operator import eq

import numpy as np

from machines.common.record import Marks
from retrorun.replay.compare import changes as found
from retrorun.replay.compare.alignment import HALF_SECOND, Alignment
from retrorun.replay.compare.changes import Change
from retrorun.replay.compare.grouping import Groups
from retrorun.replay.compare.hashes import Hashes
from retrorun.replay.compare.pace import Pace
from retrorun.replay.compare.patches import Patch, box_of
from retrorun.replay.compare.pictures import PictureRule, Unknown, differing
from retrorun.replay.compare.reel import AHEAD, REACH, PlayedReel, Reel
from retrorun.replay.compare.reference import Reference
from retrorun.replay.compare.rubbish import START_UP, may_show_rubbish
from retrorun.replay.compare.symptom import Seen
from retrorun.replay.compare.take import Take
from retrorun.replay.language.steps import MOST_FRAMES, Compare
from retrorun.replay.play.player import Rules
from retrorun.replay.play.run import Run

_LONGEST_SHIFT = 120  # frames by which we look for a picture that came early or late
_SAME_FOR = 8  # and for how many the pictures must then agree
_SCATTERED, _SCATTERED_WITHIN = 10, 300  # so many changes within so many frames are two different games
_FIRST_STRETCH = 256  # steps. Each is then as long as all before it
_FORESEEN = 2 * REACH  # steps that must be known after one, to judge it
_CROWD = 48  # steps
_NO_END = 2 * MOST_FRAMES


class Survey:
    """`take` is the new build's `run`, or else plays it again.

    A run that has not ended is played only a little ahead. `align` must then give the path that it is due to take.
    """

    def __init__(self, run: Run, take: Take, reference: Reference, align: Callable[[], Alignment], pace: Pace) -> None:
        self._run, self._takes, self._reference = run, (take, reference.take), reference
        self._new, self._old, self._align, self._pace = run.trace, reference.trace, align, pace
        self._reel = PlayedReel(take)
        if reference.take:
            self._old_reel: Reel = PlayedReel(reference.take)
        else:
            assert reference.expected
            self._old_reel = Reel(self._old, reference.expected.film, take.game.machine.pixels)
        self._groups, self._wrong, self._unpassed = Groups(), list[int](), list[str]()
        self.rule = PictureRule(self._reel, self._old_reel, pace.in_step, self._groups)
        self._looked_at = 0  # the last such step
        self._may_show_rubbish = may_show_rubbish(take)
        self.own_ways: found.OwnWays | None = None
        self.symptom: Seen | None = None
        self._follow()

    def stretches(self) -> Iterator[int]:
        """Now and then, and at the first change, it yields a step before which it has looked and both takes played."""
        end = _FIRST_STRETCH
        while (step := self._next_step(end)) is not None or end < len(self._path):
            if step is not None:
                self._look(step)
                if self.has_more_than_rubbish():
                    yield step
                continue
            frames = int(self._path.new[end]), int(self._path.old[end])
            for reel, take, frame in zip((self._reel, self._old_reel), self._takes, frames, strict=True):
                reel.picture(frame)
                if take:
                    take.reach(frame)
            yield end
            end *= 2

    def finish(self) -> None:
        self._note_own_ways()
        while (step := self._next_step(_NO_END)) is not None:
            self._look(step)
            self._note_own_ways()
        for take in filter(None, self._takes):
            take.finish()

    # Which steps to look at

    def _follow(self) -> None:
        self._path, self._is_whole = self._align(), self._run.has_ended
        self.hashes = Hashes(self._run, self._reference, self._path)
        self.rule.follow(self._path, self.hashes.equal)
        self._note_steps(0)

    def _note_steps(self, first: int) -> None:
        steps = self.hashes.doubtful_steps(first)
        steps = steps[self._path.new[steps] > self._reel.take.excused_until - 2 * REACH]
        self._steps = deque(steps[steps > self._looked_at].tolist())
        self._reel.want(self._path.new[steps])
        self._old_reel.want(self._path.old[steps])

    def _next_step(self, end: int) -> int | None:
        """Takes it from those to be looked at, if it comes before `end`."""
        while not self._is_whole and min(self._steps[0] if self._steps else end, end) + _FORESEEN >= self.hashes.known:
            self._play_ahead()
        return self._steps.popleft() if self._steps and self._steps[0] < end else None

    def _play_ahead(self) -> None:
        take, known = self._reel.take, self.hashes.known
        if self._run.has_ended:  # somebody else has played it on
            return self._follow()
        # Differences come in crowds, and it is cheaper to keep a picture than to play it again.
        if known - (self._steps[-1] if self._steps else self._looked_at) < _CROWD:
            self._reel.read_ahead(take.game.frame + AHEAD - _FORESEEN)
        else:
            take.reach(take.game.frame + _CROWD)
        if self._run.has_ended:
            self._follow()
        else:
            self._note_steps(max(known - _FORESEEN, 0))

    # What was seen

    def has_more_than_rubbish(self, step: int = 0) -> bool:
        """Or else, by that step, all the rubbish that it can have."""
        if not (self._wrong and self._may_show_rubbish) or step >= _FIRST_STRETCH:
            return bool(self._wrong)
        return self._path.new[self._wrong[-1]] >= START_UP or len(self._wrong) > HALF_SECOND

    def changes(self) -> list[Change]:
        """So far. Of the changes in two different games, only the first is worth listing."""
        groups, apart = self._groups if self._wrong else Groups(), self.own_ways
        for step, patch in self._doubtful().items():
            if self.hashes.levels[step] > Compare.CHECKPOINTS:
                groups.add_patches(int(self._path.new[step]), [patch])
        changes = groups.changes()
        count = sum(each.first < apart.first for each in changes) + 1 if apart else len(changes)
        told = (replace(change, late=self._lateness(change.first)) for change in changes[:count])
        return [*told, *filter(None, (apart, self.rule.flicker()))]

    def wrong_checkpoints(self) -> list[found.WrongCheckpoint]:
        """Once it has finished."""
        doubtful = (name for step in self._doubtful() for name in self.hashes.ruled.get(step, ()))
        names = dict.fromkeys([*self.hashes.exact, *self._unpassed, *doubtful])
        return list(filter(None, map(self._wrong_checkpoint, names)))

    def doubts(self) -> list[int]:
        """So far, the frames that may be listed at the end although `changes` does not have them."""
        checks = (self._new.checks[name].frame for name in (*self.hashes.exact, *self._unpassed))
        return [*checks, *self._path.new[list(self.rule.strain.doubtful())].tolist()]

    def wrong_steps(self) -> list[int]:
        return self._wrong or [step for step in self._doubtful() if self.hashes.levels[step] > Compare.CHECKPOINTS]

    def is_only_in_doubt(self) -> bool:
        """Whether all that is wrong is strain."""
        return bool(self._doubtful())

    def _doubtful(self) -> dict[int, Patch]:
        """Strain is worth listing only where nothing else is."""
        return {} if self._wrong or self.rule.flicker() else self.rule.strain.doubtful()

    def _look(self, step: int) -> None:
        frame, wrong, self._looked_at = int(self._path.new[step]), None, step
        self.rule.awaits_proof = self.rule.strain.is_doubtful and not (self._wrong or self._takes[0].case.slips)
        if self.rule.awaits_proof or self.has_more_than_rubbish():
            self._pace.stop_counting()
        with suppress(Unknown):
            if not self.own_ways:
                wrong = self.rule.wrong(step, self._rules_at(step).masks, is_checkpoint=step in self.hashes.ruled)
                if wrong is None:
                    return
        if wrong is not None and not self.symptom and (picture := self._reel.picture(frame)) is not None:
            self.symptom = Seen(frame, np.flatnonzero(wrong), picture[wrong])
        self._unpassed += (
            name for name in self.hashes.ruled.get(step, ()) if wrong is None or self._is_wrong(name, wrong)
        )
        if int(self.hashes.levels[step]) > Compare.CHECKPOINTS:
            self._wrong.append(step)
            if not self.own_ways:
                self._groups.add(frame, wrong)

    def _rules_at(self, step: int) -> Rules:
        return self._run.rules.at(int(self._path.new[step]))

    def _note_own_ways(self) -> None:
        if self.own_ways or not self._wrong or self._wrong[-1] != self._looked_at:
            return
        frame = int(self._path.new[step := self._looked_at])
        if not self._groups.begins_in(frame):
            return
        starts = sorted(start for start in self._groups.starts() if frame - start < _SCATTERED_WITHIN)
        if len(starts) >= _SCATTERED:
            if not self._is_whole:
                self._reel.take.finish()
                self._follow()
            if self.hashes.equal[step:].mean() < 0.5:
                self.own_ways = found.OwnWays(starts[0], int(self._path.new[-1]))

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
