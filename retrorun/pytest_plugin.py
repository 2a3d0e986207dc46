"""Makes each run of a .replay file a pytest test, and offers the fixture `retro`. It imports little until then."""

from __future__ import annotations  # they name what only a recent pytest has

import os
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import retrorun

if TYPE_CHECKING:
    from retrorun.replay.testing import Job


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--retrorun-update", action="store_true", help="Make what happens now the expected results.")


# An older pytest would refuse this hook's arguments, and run nobody's tests.
if hasattr(pytest, "version_tuple"):

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return ReplayFile.from_parent(parent, path=file_path) if _is_our_replay(file_path) else None


def _is_our_replay(path: Path) -> bool:
    """Other programs use the ending too. One of ours with a faulty first line must fail, and not be passed over."""
    if path.suffix.lower() != ".replay" or path.name.startswith(".") or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream:
        start = stream.read(1 << 16)
    if re.search(rb"(?im)(^|\r)\W*retrorun\b", start.replace(b"\0", b"")):
        return True
    in_project = any(os.path.isfile(folder / "retrorun.toml") for folder in path.parents)
    return (in_project and b"\0" not in start) or any(path.with_suffix(".expected").glob("**/frames.bin"))


class ReplayFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        retrorun._check_not_hidden()
        from retrorun.replay.suite import plan

        for job in plan(self.path, update=self.config.getoption("retrorun_update")):
            yield ReplayItem.from_parent(self, name=job.variant or self.path.stem, job=job)


class ReplayItem(pytest.Item):
    def __init__(self, *, job: Job, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.job = job

    def runtest(self) -> None:
        from retrorun.replay import wording
        from retrorun.replay.compare.judgement import Verdict

        outcomes = self.job()
        text = "\n".join(map(wording.text, outcomes))
        if any(outcome.exit_status and outcome.judgement for outcome in outcomes):
            from retrorun.reports.replays import write_report

            text += f"\nReport: {write_report(outcomes, None)}"
        from loaders.common.wording import printable

        if any(outcome.exit_status for outcome in outcomes):
            pytest.fail(printable(text), pytrace=False)
        if any(outcome.verdict is Verdict.TIMING or outcome.status == "updated" for outcome in outcomes):
            self.user_properties.append(("retrorun", printable(text)))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """Drift and updates are never silent."""
    reports = terminalreporter.stats.get("passed", [])
    if texts := [text for report in reports for name, text in report.user_properties if name == "retrorun"]:
        terminalreporter.section("retrorun")
        terminalreporter.line("\n".join(texts))


class Retro:
    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._request = request
        self._checks: Counter[str] = Counter()

    def open(self, game: str | os.PathLike[str] | None = None, **settings: object) -> retrorun.Game:
        """As `retrorun.open`, but a path may be relative to the test's file, and no name means the test's project."""
        retrorun._check_not_hidden()
        from retrorun.project.names import find_target
        from retrorun.session.opening import power_on

        folder = self._request.path.parent
        target = find_target(game, folder if game is None or (folder / game).exists() else None)
        target.check_fresh()
        opened = retrorun.Game(power_on(target, settings))
        self._request.addfinalizer(opened.close)
        return opened

    def check(self, game: retrorun.Game, name: str = "", *masks: tuple[int, int, int, int]) -> None:
        """The screen must equal a PNG in a folder beside the test's file, outside any (x, y, width, height) masks."""
        from loaders.common.folders import write_file
        from loaders.common.png import encode_png, read_png
        from retrorun.replay.compare.patches import box_of
        from retrorun.replay.compare.pictures import differing
        from retrorun.replay.language.steps import Box
        from retrorun.replay.wording.changes import pixels

        __tracebackhide__ = True
        request, screen = self._request, game.screen
        self._checks[name] += 1
        parts = request.node.nodeid.partition("::")[2], name, str(self._checks[name]) if self._checks[name] > 1 else ""
        exact = "-".join(filter(None, parts))
        stem = re.sub(r"[^a-z0-9_-]+", "-", exact.lower())[:100].strip("-")
        stem += "" if stem == exact else f"-{zlib.crc32(ascii(exact).encode()):08x}"
        boxes = tuple(Box(*mask) for mask in masks)
        if not differing(screen, ~screen, boxes).any():
            pytest.fail("the masks cover the whole screen.")
        path = request.path.with_suffix(".screens") / f"{stem}.png"
        if request.config.getoption("retrorun_update"):
            return write_file(path, encode_png(screen))
        if not path.exists():
            pytest.fail(f"there is no {path}. Run with --retrorun-update, and look at what it writes.")
        if (expected := read_png(path)[..., :3]).shape != screen.shape:
            pytest.fail(f"{path} is not the size of the screen.")
        if (wrong := differing(screen, expected, boxes)).any():
            actual = request.getfixturevalue("tmp_path") / path.name
            write_file(actual, encode_png(screen))
            pytest.fail(f"{pixels(int(wrong.sum()), box_of(wrong))}.\nExpected: {path}\nActual: {actual}")


@pytest.fixture
def retro(request: pytest.FixtureRequest) -> Retro:
    """Opens games, and compares their screens with stored pictures."""
    return Retro(request)
