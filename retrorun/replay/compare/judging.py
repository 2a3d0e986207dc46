"""Same, timing only or changed? Hashes decide "same" in one run. The rest is paid for only when they differ."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace

from machines import Failure
from retrorun.replay.compare.attempt import Attempt
from retrorun.replay.compare.judgement import Judgement
from retrorun.replay.compare.reference import Reference
from retrorun.replay.play.case import Case
from retrorun.replay.play.run import Run
from retrorun.replay.results.trace import Trace, Unlike

# Is entered around a run, before its first frame. It is left by an exception if that run is not the one to be judged.
Watch = Callable[[Run], AbstractContextManager[object]]


class _OtherChance(Exception):
    """The run must be played again, with this."""


def judge(case: Case, reference: Reference, *, with_cause: bool = True, watch: Watch = nullcontext) -> Judgement:
    """Raises `Failure` if the reference cannot be of this replay."""
    try:
        with closing(Run(case.start())) as run, watch(run):
            # The results have only the first of much chance. A run that differs needs all of it.
            if not case.chance.is_whole and _differs(run, reference.trace) and reference.case:
                raise _OtherChance(reference.whole_chance())
            if (fitting := run.finish().fitting_chance) and fitting != case.chance:
                raise _OtherChance(fitting)
    except _OtherChance as other:
        return judge(replace(case, chance=other.args[0]), reference, with_cause=with_cause, watch=watch)
    try:
        return _heard(case, run, reference, with_cause)
    except Unlike as unlike:
        if unlike.trace is not reference.trace or reference.outdated:
            raise Failure("the game changed while it was being tested. Run the test again.") from None
        reference.play_afresh()
        return _heard(case, run, reference, with_cause)


def _differs(run: Run, old: Trace) -> bool:
    """Plays only until it does."""
    new = run.trace
    hashes = zip(run.frames, old.pictures, old.sounds, strict=False)
    return any(picture != new.pictures[-1] or sound != new.sounds[-1] for _, picture, sound in hashes)


def judge_leaving_bookmarks(case: Case, reference: Reference) -> Judgement:
    """Even if the run is the same, so that any of its frames can be shown at once."""
    from retrorun.replay.play.bookmarks import Bookmarks

    left: list[Bookmarks] = []

    def watch(run: Run) -> AbstractContextManager[object]:
        left.append(Bookmarks(run))
        return closing(left[-1])

    judgement = judge(case, reference, watch=watch)
    judgement.bookmarks.setdefault("new", left[-1])
    return judgement


def _heard(case: Case, run: Run, reference: Reference, with_cause: bool) -> Judgement:
    with Attempt(case, run, reference) as natural:
        if not (natural.judgement.changes and natural.comparison and reference.case):
            return natural.finish()
        from retrorun.replay.compare.appeal import appeal

        return appeal(natural, reference, with_cause=with_cause)
