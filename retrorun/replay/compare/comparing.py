"""Holds one run against its reference, and lists what changed."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from machines.common.record import I64
from retrorun.replay.compare import changes as found
from retrorun.replay.compare.alignment import MOST_PAUSES, Alignment
from retrorun.replay.compare.changes import Change
from retrorun.replay.compare.faults import faults_of
from retrorun.replay.compare.judgement import Judgement
from retrorun.replay.compare.pace import Pace
from retrorun.replay.compare.reference import Reference
from retrorun.replay.compare.sound import LEEWAY, SoundRule
from retrorun.replay.compare.survey import Survey
from retrorun.replay.compare.symptom import Seen, Sounded
from retrorun.replay.compare.take import Take
from retrorun.replay.language.steps import MOST_FRAMES, Compare
from retrorun.replay.play.player import Timeout
from retrorun.replay.play.run import Run

_TOLD_BY_WRITES = found.Heard.OTHER_VALUES, found.Heard.OTHER_PITCH, found.Heard.OTHER_LENGTH


class Comparison:
    """Plays both builds again, in step. It stops soon after the first change, until it is finished."""

    def __init__(self, run: Run, take: Take, reference: Reference, judgement: Judgement) -> None:
        self._run, self._reference, self._judgement = run, reference, judgement
        self._new, self._old = run.trace, reference.trace
        self.takes = take, reference.take  # the new and the old
        self.parted = 0  # the frame of the first change or, if that is sooner, in which the CPUs fell out of step
        self.first_doubt = 0  # the frame of the first change, or of anything before that may yet be listed
        self.is_only_in_doubt = False  # all that it lists is strain
        self._sounded: Sounded | None = None
        self.has_seen_all_effects = False  # of the new timing, since it has played the same game to the end
        self._pace = Pace(*self.takes)
        self._survey = Survey(run, take, reference, self._align, self._pace)
        self._work = self._compare()
        next(self._work, None)

    @property
    def symptom(self) -> Seen | Sounded | None:
        seen, sounded = self._survey.symptom, self._sounded
        return sounded if sounded and (not seen or sounded.first < seen.first) else seen

    def finish(self) -> None:
        next(self._work, None)

    def close(self) -> None:
        """Frees its pictures at once. They refer back to it, so they would wait for the garbage collector."""
        del self._work, self._survey

    def _align(self) -> Alignment:
        """A run that has not ended is taken to go as far as the old one."""
        run, judgement = self._run, self._judgement
        blank, frames = run.blank if judgement.has_old_build else None, self._new.frames
        path = Alignment(self._new, self._old, frames if run.has_ended else MOST_FRAMES, blank)
        if isinstance(run.stopped, Timeout):
            path = Alignment(self._new, self._old, min(frames, self._due(path) - 1), blank)
        self._path = judgement.alignment = path
        judgement.timing.drifts = path.drifts
        return path

    def _due(self, path: Alignment) -> int:
        """The frame in which the anchor that was missed should have come."""
        return self._old.anchors[len(self._new.anchors)].arrived + path.script_lag

    def _compare(self) -> Iterator[None]:
        """Yields once if it finds a change before the end."""
        judgement, survey, (take, old_take) = self._judgement, self._survey, self.takes
        judgement.bookmarks = {side: each.bookmarks for side, each in (("new", take), ("old", old_take)) if each}
        for end in survey.stretches():
            is_strained = survey.rule.is_strained_in_both()
            if (heard := self._sound(end)) or is_strained or survey.has_more_than_rubbish(end):
                self._list(self._certain(), survey.changes(), heard)
                yield
                break
        survey.finish()
        path, certain = self._path, self._certain()
        judgement.compared = len(np.unique(path.new[survey.hashes.levels > Compare.CHECKPOINTS]))
        judgement.timing.rubbish = survey.hashes.rubbish
        pictures, heard = survey.changes(), self._sound(len(path), survey.own_ways)
        self._list(certain, [*pictures, *survey.wrong_checkpoints()], heard)
        judgement.differing = spans(np.unique(path.new[survey.wrong_steps()]))
        judgement.timing.pictures, judgement.timing.late_pictures = survey.rule.excused, survey.rule.late
        # Where strain is sparse, the beam cannot be missing something all the time.
        self.has_seen_all_effects = self.is_only_in_doubt and not (
            survey.rule.strain.is_mostly_torn() or judgement.case.slips
        )
        if not judgement.changes:
            judgement.timing.slower = self._pace.slower_routine()

    def _list(self, certain: list[Change], seen: list[Change], heard: list[found.SoundChange]) -> None:
        changes = [*certain, *seen, *heard]
        self.is_only_in_doubt = self._survey.is_only_in_doubt() and not (certain or heard)
        self._judgement.changes = sorted(changes, key=lambda change: (not change.is_lasting, change.first))
        first = min((change.first for change in changes), default=0)
        self.parted = min(self._pace.in_step_until(), first)
        self.first_doubt = min([first, *self._survey.doubts()])

    def _certain(self) -> list[Change]:
        """The changes that need no look at a picture or a sound."""
        faults = (
            replace(fault, due=self._due(self._path)) if isinstance(fault, found.MissedAnchor) else fault
            for fault in faults_of(self._run)
        )
        return [*faults, *self._lengths(), *self._rates()]

    def _lengths(self) -> Iterator[Change]:
        script, frames = self._run.player.script, self._new.frames
        for drift in () if script.longer_waits_allowed else self._path.drifts:
            waited = drift.waited + drift.late
            if drift.is_too_late(self._new.rates[-1][1]):
                first = drift.frame - drift.late
                yield found.LongerWait(first, drift.frame, drift.anchor, drift.waited, waited)
            elif drift.paced >= MOST_PAUSES:
                yield found.OtherPace(drift.frame - waited, drift.frame, drift.anchor, drift.waited, waited)
        length = self._old.frames + self._path.script_lag
        if frames != length and self._run.has_ended and not self._run.stopped:
            yield found.OtherLength(max(0, min(frames, length)), max(frames, length), frames - length)

    def _rates(self) -> Iterator[Change]:
        if self._old.rates:
            path, kinds = self._path, sorted({rate for _, rate in self._new.rates + self._old.rates})
            new, old = (
                np.array([kinds.index(rate) for _, rate in trace.rates])[
                    np.searchsorted([first for first, _ in trace.rates], frames, "right") - 1
                ]
                for trace, frames in ((self._new, path.new), (self._old, path.old))
            )
            for first, last in spans(np.flatnonzero((new != old)[: self._survey.hashes.known])):
                if last - first > path.leeway[first : last + 1].max():
                    yield found.RateChange(
                        int(path.new[first]), int(path.new[last]), kinds[old[first]], kinds[new[first]]
                    )

    def _sound(self, end: int, own_ways: found.OwnWays | None = None) -> list[found.SoundChange]:
        """In the steps before `end`, which both takes have reached."""
        (new, old), path, expected = self.takes, self._path, self._reference.expected
        writes = old.run.writes if old else expected and expected.writes
        assert writes and new.run.writes
        leeway = np.where(path.leeway > 0, LEEWAY, 0.0)
        if new.has_beam and old:
            leeway = np.maximum(leeway, np.where(path.new < self._pace.in_step_until(), 0.25, LEEWAY))
        heard = self._survey.hashes.levels == Compare.ALL
        heard[end:] = False
        rule = SoundRule(new.game.machine, self._new, self._old, path, heard, leeway)
        until = own_ways.first if own_ways else self._new.frames + 1
        changes = [each for each in rule.changes(new.run.writes, writes, until) if not own_ways or each.first < until]
        timing = self._judgement.timing
        timing.sounds, timing.sound_shift = (0, 0.0) if changes else (len(rule.differing()), rule.furthest)
        if changes and changes[0].how in _TOLD_BY_WRITES:
            self._sounded = Sounded.around(changes[0].first, new.run.writes)
        return changes


def spans(numbers: I64) -> list[tuple[int, int]]:
    """The first and last of each run of rising numbers with no gap."""
    starts = [*np.flatnonzero(np.diff(numbers, prepend=-2) > 1).tolist(), len(numbers)]
    return [(int(numbers[start]), int(numbers[end - 1])) for start, end in pairwise(starts)]
