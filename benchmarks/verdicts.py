"""Verdicts on pairs of builds of other people's games, and what they cost.

RETRORUN_PAIRS names a folder with a folder for each game. That holds `play.replay`, a folder for each build, and
`pairs.json`: {"machine": "vic20", "game": "a.prg", "pairs": [[OLD, NEW, "harmless" or "changed", NOTE], ...]}.
The replay must not quit the game, since `run` would stop there and a test would not.
"""

import json
import shutil
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import RETRORUN, Figure, outside, times_as_dear
from retrorun.replay import wording
from retrorun.replay.compare.judgement import Verdict
from retrorun.replay.outcome import Outcome
from retrorun.replay.testing import Job

GOAL = 6


def measure() -> Iterator[Figure]:
    if not (folder := outside("RETRORUN_PAIRS")):
        return
    verdicts: Counter[tuple[str, str, str]] = Counter()
    costs: dict[str, list[float]] = defaultdict(list)
    for listing in sorted(folder.glob("**/pairs.json")):
        game = json.loads(listing.read_text())
        for (old, new, label, *_), outcome, cost in judge_pairs(listing.parent, game["game"], game["pairs"]):
            verdict = outcome.verdict.value if outcome.verdict else "no verdict"
            verdicts[game["machine"], label, verdict] += 1
            costs[verdict].append(cost)
            if not outcome.verdict or (outcome.verdict is Verdict.CHANGED) != (label == "changed"):
                print(f"({listing.parent.name}, {old} to {new}, {label}: {wording.summary(outcome)})", file=sys.stderr)
    for (machine, label, verdict), count in sorted(verdicts.items()):
        yield Figure(f"{machine}, labelled {label}: {verdict}", count, "pairs")
    for verdict, ratios in sorted(costs.items()):
        yield Figure(f"{verdict}: median time of `test`", statistics.median(ratios), "x `run`")
        yield Figure(f"{verdict}: most", max(ratios), "x `run`")
        yield Figure(f"{verdict}: over {GOAL} times, of {len(ratios)}", sum(ratio > GOAL for ratio in ratios), "pairs")


def judge_pairs(folder: Path, name: str, pairs: list[list[str]]) -> Iterator[tuple[list[str], Outcome, float]]:
    """Each pair, with the outcome of testing the new build against the old one's results, and its relative cost."""
    for old in dict.fromkeys(pair[0] for pair in pairs):
        with tempfile.TemporaryDirectory() as scratch:
            replay = Path(shutil.copy(folder / "play.replay", scratch))
            Job(replay, update=True, game=str(folder / old / name))()
            for pair in (pair for pair in pairs if pair[0] == old):
                was, now = (folder / build / name for build in pair[:2])
                runs = ([*RETRORUN, "run", game, "--input", replay] for game in (was, now))
                cost = times_as_dear([*RETRORUN, "test", replay, "--game", now], *runs, cwd=scratch)
                yield pair, Job(replay, game=str(now))()[0], cost
