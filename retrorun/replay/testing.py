"""Tests one replay against its expected results, or one build against another."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from loaders.common.loader import find_loader
from machines import Error, Failure
from retrorun.replay.compare.judgement import Judgement, Verdict
from retrorun.replay.compare.judging import judge, judge_leaving_bookmarks
from retrorun.replay.compare.reference import Reference
from retrorun.replay.language.parsing import read_script
from retrorun.replay.language.steps import Script
from retrorun.replay.outcome import Outcome, Status
from retrorun.replay.play.case import Case, cases
from retrorun.replay.results.expected import read_expected
from retrorun.replay.results.folder import results_folder
from retrorun.replay.updating import stored_reference, update_results


@dataclass(frozen=True)
class Job:
    """Testing one run of a replay, or updating all of them."""

    replay: Path
    variant: str | None = None  # None is all
    update: bool = False
    game: str | None = None
    strict: bool = False
    waited: int = 0  # a guess at its length, in frames
    covers: bool = False
    leaves_bookmarks: bool = False
    script: Script | None = None  # if the replay need not be read again

    def __call__(self) -> list[Outcome]:
        name = f"{self.replay} [{self.variant}]" if self.variant else str(self.replay)
        return guarded(name, self._outcomes)

    def _outcomes(self) -> list[Outcome]:
        script = self.script or read_script(self.replay)
        chosen = [case for case in cases(script, self.game) if self.variant in (None, case.variant)]
        if not chosen:
            raise Error(f"{self.replay}: changed while it was being tested. Run the test again.")
        chosen[0].target.check_fresh()
        return update_results(chosen) if self.update else [self._test(case) for case in chosen]

    def _test(self, case: Case) -> Outcome:
        folder = results_folder(self.replay, case.variant)
        try:
            expected = read_expected(folder)
        except Failure:
            case.start().game.close()  # a mistake in the replay matters more than that it has no results
            raise
        if expected.version == 1 and "video" in expected.trace.settings:
            # These were made before the video standard was worked out from the program.
            given = case.target.project.settings if case.target.project else {}
            case = replace(case, settings={"video": expected.trace.settings["video"], **given, **case.settings})
        with stored_reference(expected, case) as reference:
            if self.covers:
                from retrorun.replay.covering import judge_covering

                judgement, coverage = judge_covering(case, reference)
            else:
                chosen = judge_leaving_bookmarks if self.leaves_bookmarks else judge
                judgement, coverage = chosen(case, reference), None
        status = _status(judgement, self.strict)
        return Outcome(case.name, status, judgement, old=folder, game=self.game, coverage=coverage)


def diff_builds(old: Case, new: Case) -> Outcome:
    try:
        reference, chance = Reference.of(old)
    except Failure as failure:
        raise Error(f"the old build does not get through {old.script.path}: {failure}") from None
    if len({find_loader(case.target.path).MACHINE for case in (old, new)}) > 1:
        raise Error(f"{old.target.path} and {new.target.path} are not for the same machine.")
    with reference:
        judgement = judge(replace(new, chance=chance), reference)
    name = f"{old.target.path} and {new.target.path}" + (f" [{new.variant}]" if new.variant else "")
    return Outcome(name, _status(judgement, False), judgement, old=reference.case)


@contextmanager
def old_build(outcome: Outcome) -> Iterator[Case | None]:
    """The run that the outcome was compared with, if its build is kept. It can be started within the `with` block."""
    if isinstance(outcome.old, Path) and outcome.judgement:
        case = outcome.judgement.case
        with stored_reference(read_expected(outcome.old), case) as reference:
            yield reference.case
    else:
        yield outcome.old if isinstance(outcome.old, Case) else None


def guarded(name: str, work: Callable[[], list[Outcome]]) -> list[Outcome]:
    """Turns an error into an outcome, so that one replay's trouble does not stop the others."""
    start = time.perf_counter()
    try:
        outcomes = work()
    except Failure as failure:
        outcomes = [Outcome(name, "failed", trouble=str(failure))]
    except (Error, OSError) as error:
        outcomes = [Outcome(name, "error", trouble=str(Error.of(error, name)))]
    for outcome in outcomes:
        outcome.seconds = (time.perf_counter() - start) / len(outcomes)
    return outcomes


def _status(judgement: Judgement, strict: bool) -> Status:
    strict = strict or judgement.case.script.drift_forbidden
    passing = (Verdict.SAME,) if strict else (Verdict.SAME, Verdict.TIMING)
    return "passed" if judgement.verdict in passing else "failed"
