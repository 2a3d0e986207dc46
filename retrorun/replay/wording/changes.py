"""Changes as sentences."""

from loaders.common.wording import count, first_few
from retrorun.replay.compare import changes as found
from retrorun.replay.compare.changes import Change, Heard
from retrorun.replay.language.parsing import LAST_FRAME
from retrorun.replay.language.steps import Box
from retrorun.replay.results.trace import Trace
from retrorun.replay.wording.moves import MOST_LINES, early_or_late


def locate(change: Change, trace: Trace) -> str:
    before = [anchor for anchor in trace.anchors if anchor.arrived <= change.first]
    since = f", {count(change.first - before[-1].arrived, 'frame')} after `{before[-1].text}`" if before else ""
    return f"at frame {change.first}{since}: {describe(change)}"


def describe(change: Change) -> str:
    match change:
        case found.PictureChange():
            return _picture(change)
        case found.Flicker(new=new, old=old):
            often = f"{count(max(new, old), 'frame')} of the {'new' if new > old else 'old'} build"
            return f"the beam catches something in {often} that it misses in the other, first in {change.box}"
        case found.OwnWays():
            return "from here on the two builds go their own ways"
        case found.WrongCheckpoint(name=name):
            title = "the last frame" if name == LAST_FRAME else f"checkpoint {name}"
            what = pixels(change.pixels, change.box) if change.box else f"{name}.png is not the size of the screen"
            return f"in {title}, {what}"
        case found.SoundChange():
            return f"the sound differs{_until(change)}: {_sound(change)}"
        case found.RateChange(old=old, new=new):
            return f"the game runs at {float(new):.0f} frames a second in place of {float(old):.0f}{_until(change)}"
        case found.OtherPace(anchor=anchor, old=old, new=new):
            took = f"it took {count(new, 'frame')} in place of {old:,}"
            return f"what moves during `{anchor}` is {'slower' if new > old else 'faster'}: {took}"
        case found.LongerWait(anchor=anchor, old=old, new=new):
            return (
                f"`{anchor}` took {count(new, 'frame')} in place of {old:,}. If that is fine, add `allow longer waits`"
            )
        case found.OtherLength(longer=longer):
            return (
                f"the replay is {count(abs(longer), 'frame')} {'longer' if longer > 0 else 'shorter'} than its results"
            )
        case found.MissedAnchor(sentence=sentence, due=due):
            return sentence if due is None else f"{sentence}. It was due at frame {due}"
        case found.FalseLine(sentence=sentence) | found.Crash(sentence=sentence):
            return sentence
    raise TypeError(change)


def pixels(number: int, box: Box) -> str:
    return f"1 pixel differs, at ({box.x}, {box.y})" if number == 1 else f"{number:,} pixels differ, in {box}"


def _until(change: Change) -> str:
    return f" until frame {change.last}" if change.last > change.first else ""


def _picture(change: found.PictureChange) -> str:
    what = pixels(change.pixels, change.box) if change.box else "the picture differs (only its hash is kept)"
    if change.times > 1:
        what += f", on and off{_until(change)} ({change.times:,} times)"
    else:
        what += f", for {count(change.frames, 'frame')}"
    return f"{what}: the right picture, but {early_or_late(change.late)}" if change.late else what


def _sound(change: found.SoundChange) -> str:
    who = first_few(change.registers, MOST_LINES) or "the sound chip"
    amount, frames = abs(change.amount), round(change.amount) or (1 if change.amount > 0 else -1)
    pitch = f"is {amount:.1f} semitones {'higher' if change.amount > 0 else 'lower'}"
    return {
        Heard.OTHER_VALUES: f"other values went to {who}",
        Heard.OTHER_TIME: f"the same values went to {who}, but {early_or_late(frames)}",
        Heard.OTHER_PITCH: f"{who} {pitch if round(amount, 1) else 'makes a wave of another shape'}",
        Heard.OTHER_LENGTH: f"a note of {who} is {amount:.1f} frames {'longer' if change.amount > 0 else 'shorter'}",
        Heard.OTHER_PACE: f"what {who} plays takes {amount:.2f} times as long",
        Heard.OTHER_SAMPLES: "its samples are not the same",
        Heard.TOO_MUCH: "there is too much of it to show that this is only timing. Add `compare pictures`",
    }[change.how]
