"""Same, timing only or changed? Hashes decide "same" in one run. The rest is paid for only when they differ."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import replace

from machines import Failure
from retrorun.replay.compare.attempt import Attempt
from retrorun.replay.compare.judgement import Judgement
from retrorun.replay.compare.reference import Reference
from retrorun.replay.language.steps import ExpectBusy
from retrorun.replay.play.case import Case
from retrorun.replay.play.run import Run
from retrorun.replay.results.trace import Trace, Unlike

# Is entered around a whole run. It is left by an exception if that run is not the one to be judged.
Watch = Callable[[Run], AbstractContextManager[object]]

_LEAST_PLAYED = 32  # frames at a time


class _OtherChance(Exception):
    """The run must be played again, with this."""


def judge(case: Case, reference: Reference, *, with_cause: bool = True, watch: Watch | None = None) -> Judgement:
    """Raises `Failure` if the reference cannot be of this replay."""
    try:
        with closing(Run(case.start())) as run, (watch or nullcontext)(run):
            differs = _differs(run, reference.trace) and reference.case
            # The results have only the first of much chance. A run that differs needs all of it.
            if differs and not case.chance.is_whole:
                raise _OtherChance(reference.whole_chance())
            is_early = not watch and differs and _can_be_judged_early(case, run, reference.trace)
            if not is_early and (better := run.finish().better_chance(case.chance)):
                raise _OtherChance(better)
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
    """Plays only until it has for a few frames. To ask after every frame would slow the quickest machines."""
    new = run.trace
    while not run.has_ended:
        since = len(new.pictures)
        run.advance(max(_LEAST_PLAYED, since // 32))
        played = slice(since, len(new.pictures))
        if new.pictures[played] != old.pictures[played] or new.sounds[played] != old.sounds[played]:
            return True
    return False


def _can_be_judged_early(case: Case, run: Run, old: Trace) -> bool:
    """That is only after its last anchor, and not with a budget or with chance that only the very end can settle."""
    has_budget = any(isinstance(step.action, ExpectBusy) for step in case.script.steps)
    has_late_anchor = any(anchor.origin > old.frames / 2 for anchor in old.anchors)
    return bool(run.clock_rate) and not (has_budget or has_late_anchor or run.better_chance(case.chance))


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
    if run.has_ended:
        return _decided(Attempt(case, run, reference), reference, with_cause)
    from retrorun.replay.compare.unaided import TooSoon, Unaided

    with suppress(TooSoon), Unaided(case, run) as take:
        judgement = _decided(Attempt(case, take.run, reference, take), reference, with_cause)
        take.confirm(judgement)
        return judgement
    return judge(case, reference, with_cause=with_cause, watch=nullcontext)


def _decided(natural: Attempt, reference: Reference, with_cause: bool) -> Judgement:
    with natural:
        if not (natural.judgement.changes and natural.comparison and reference.case):
            return natural.finish()
        from retrorun.replay.compare.appeal import appeal

        return appeal(natural, reference, with_cause=with_cause)
