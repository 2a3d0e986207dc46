"""What is wrong with a run, whatever was expected."""

from retrorun.replay.compare.changes import Change, Crash, FalseLine, MissedAnchor
from retrorun.replay.play.player import Timeout
from retrorun.replay.play.run import Run


def faults_of(run: Run) -> list[Change]:
    frame = run.trace.frames
    changes: list[Change] = [FalseLine(each.frame, each.frame, each.line, each.sentence) for each in run.player.unmet]
    if isinstance(run.stopped, Timeout):
        changes.append(MissedAnchor(frame, frame, str(run.stopped)))
    elif run.stopped:
        changes.append(Crash(frame, frame, str(run.stopped.__cause__ or run.stopped).rstrip(".")))
    elif run.exit_fault:
        changes.append(Crash(frame, frame, run.exit_fault))
    return changes
