"""The viewer as files that need no server."""

from collections.abc import Sequence
from pathlib import Path

from machines import Error
from retrorun.replay.compare.judgement import Verdict
from retrorun.replay.outcome import Outcome
from retrorun.reports.runs.detail import detail
from retrorun.reports.runs.excerpts import Allowance, excerpts
from retrorun.reports.runs.listing import entry, index, is_diff, urgency
from retrorun.reports.runs.summary import write_summary
from retrorun.reports.site import Site

_MEGABYTE = 1 << 20
_MOST_UNASKED = 20  # tests that get pictures, of those that failed and of those that passed


def write_unfinished(folder: Path) -> None:
    site = Site(folder)
    write_summary(folder, None)
    site.publish("review", "Unfinished", index([]) | {"isUnfinished": True})


def write_pages(outcomes: Sequence[Outcome], folder: Path, *, is_asked: bool) -> Path:
    site = Site(folder)
    ordered = sorted(outcomes, key=urgency)
    to_play = [
        outcome
        for outcome in ordered
        if outcome.judgement
        and (outcome.exit_status or is_diff(outcome) or (is_asked and outcome.verdict is Verdict.TIMING))
    ]
    to_show = [outcome for outcome in ordered if not outcome.exit_status]
    if not is_asked:
        del to_play[_MOST_UNASKED:], to_show[_MOST_UNASKED:]
    allowance, played, shown = _allowance(len(to_play), is_asked), set(map(id, to_play)), set(map(id, to_show))
    entries = [
        entry(outcome, _pack(outcome, site, allowance if id(outcome) in played else None, id(outcome) in shown))
        for outcome in ordered
    ]
    write_summary(folder, ordered)
    of_diff = any(map(is_diff, outcomes))
    return site.publish("review", "Two builds" if of_diff else "Report", index(entries, of_diff=of_diff))


def _allowance(tests: int, is_asked: bool) -> Allowance:
    """How much of each test the report keeps. The more tests there are, the less each gets."""
    if tests > 20:
        return Allowance(strip=8, stills=8, changes=1, change_bytes=_MEGABYTE // 8, other_bytes=0)
    if not is_asked:
        return Allowance(
            strip=16, stills=8, changes=3, change_bytes=_MEGABYTE // 2, other_bytes=0, unpacked_bytes=8 * _MEGABYTE
        )
    return Allowance(24, 200, max(2, 12 // (tests or 1)), _MEGABYTE, other_bytes=min(8, 24 // (tests or 1)) * _MEGABYTE)


def _pack(outcome: Outcome, site: Site, allowance: Allowance | None, with_checkpoints: bool) -> str | None:
    """Stores one test's data. An error is shown on its page, so that the other tests still get their report."""
    if not (judgement := outcome.judgement):
        return None
    data = None
    try:
        data = detail(outcome, judgement, site.pack, with_pictures=with_checkpoints or bool(allowance))
        data |= excerpts(outcome, judgement, site, allowance) if allowance else {}
    except Error as error:
        data = (data or {}) | {"trouble": str(error)}
    return site.pack(data)
