"""Reads a replay's text."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

from loaders.common.files import locate, read_lines
from loaders.common.wording import suggest
from machines import Error
from retrorun.profiling.budget import parse_budget
from retrorun.replay.language import steps
from retrorun.replay.language.steps import DEFAULT_STABLE, DEFAULT_WITHIN, MOST_FRAMES, VERSION, Script
from retrorun.session.conditions import parse_condition
from retrorun.session.events import Happened
from retrorun.session.memory import parse_number

LAST_FRAME = "last-frame"
MOST_RUNS = 64
MOST_LINE_LENGTH = 10_000
MOST_MASKS = 256

# How each line is written.
_HEADER = {
    "game": "game PATH",
    "set": "set KEY VALUE[, VALUE...]",
    "saves": "saves PATH",
    "forbid": "forbid drift",
    "allow": "allow longer waits",
}
_FORMS = _HEADER | {
    "wait": "wait FRAMES",
    "hold": "hold INPUT... [for FRAMES]",
    "release": "release [INPUT...]",
    "tap": "tap INPUT...",
    "type": r'type "TEXT\n"',
    "mouse": "mouse RIGHT DOWN",
    "until": "until file NAME | label NAME | room NUMBER | clip NAME | NAME == VALUE | screen PNG [at X Y] | "
    "stable [for FRAMES], then [within FRAMES]",
    "check": "check NAME, with letters, digits, - and _ in the name",
    "expect": "expect NAME == VALUE, or with != < <= > >=; or expect busy <= 90% | 9000 cycles [outside LABEL...]",
    "poke": "poke NAME VALUE [[once] at LABEL]",
    "mask": "mask X Y WIDTH HEIGHT",
    "unmask": "unmask",
    "compare": "compare all | pictures | checkpoints",
}
_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}

# Quoted text is passed over, so that a # in it starts no comment.
_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|(?P<comment>(?<!\S)#.*)')


class _Malformed(Exception):
    """The line does not have its verb's form."""


def read_script(path: Path) -> Script:
    return parse_script(read_lines(path), path)


def parse_script(lines: Iterable[str], path: Path) -> Script:
    parser = _Parser(Script(path))
    for number, line in enumerate(lines, 1):
        try:
            parser.add(number, line)
        except Error as error:
            raise Error(f"{path}:{number}: {error}") from None
    if not parser.started:
        raise Error(f"{path}: the replay is empty. Its first line is `retrorun {VERSION}`.")
    return parser.script


def parse_action(verb: str, rest: str, folder: Path) -> steps.Action:
    """Parses one line, for the API and the debugger."""
    parser = _Parser(Script(folder / "api"))
    parser.started = True
    parser.add(1, f"{verb} {rest}")
    return parser.script.steps[0].action


def quote(text: str) -> str:
    escaped = {character: f"\\{letter}" for letter, character in _ESCAPES.items()}
    return '"' + "".join(escaped.get(c) or (c if c.isprintable() else f"\\u{{{ord(c):x}}}") for c in text) + '"'


class _Parser:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.started = False
        self._checks = {LAST_FRAME}
        self._masks = 0

    def add(self, number: int, line: str) -> None:
        if len(line) > MOST_LINE_LENGTH:
            raise Error(f"the line is longer than {MOST_LINE_LENGTH:,} characters.")
        text = _COMMENT.sub(lambda found: "" if found["comment"] else found[0], line).strip()
        if not text:
            return
        verb, rest = [*text.split(maxsplit=1), ""][:2]
        verb = verb.lower()
        if not self.started:
            return self._start(verb, rest)
        if verb not in _FORMS:
            raise Error(f"unknown word {verb[:40]!r}. {suggest(verb, _FORMS)}")
        try:
            if verb in _HEADER:
                self._header(number, verb, rest)
            else:
                self.script.steps += [
                    steps.Step(number, f"{verb} {rest}".strip(), a) for a in self._actions(verb, rest)
                ]
        except _Malformed:
            raise Error(f"cannot read {text[:80]!r}. Write: {_FORMS[verb]}") from None

    def _start(self, verb: str, rest: str) -> None:
        version = parse_number(rest)
        if verb != "retrorun" or not version or version < 0:
            raise Error(f"not a replay. A replay's first line is `retrorun {VERSION}`.")
        if version > VERSION:
            raise Error(f"this replay is of version {version}, from a later release. Upgrade retrorun.")
        self.started = True

    def _header(self, number: int, verb: str, rest: str) -> None:
        script = self.script
        if verb == "forbid":
            _match("drift", rest)
            script.drift_forbidden = True
        elif verb == "allow":
            _match(r"longer\s+waits", rest)
            script.longer_waits_allowed = True
        elif any(not isinstance(step.action, steps.Mask | steps.Compare) for step in script.steps):
            raise Error(f"`{verb}` applies from power-on. Move it above line {script.steps[0].line}.")
        elif verb == "set":
            key, listed = _match(r"(\w+)(?:\s*=\s*|\s+)(.+)", rest)
            key = key.lower()
            if key in script.settings:
                raise Error(f"{key} is already set on line {script.settings[key].line}. For several, write a, b.")
            script.settings[key] = steps.Setting(number, tuple(dict.fromkeys(_values(listed))))
            if not 0 < math.prod(len(setting.values) for setting in script.settings.values()) <= MOST_RUNS:
                raise Error(f"the lists in `set` must make from 1 to {MOST_RUNS} runs.")
        elif getattr(script, verb):
            raise Error(f"there is already a `{verb}` line. Remove one.")
        elif verb == "game":
            script.game, script.game_line = _path(rest), number
        else:
            script.saves = locate(script.path.parent, _path(rest))

    def _actions(self, verb: str, rest: str) -> list[steps.Action]:
        match verb:
            case "wait":
                return [self._wait(_match(r"(\S+)(?:\s+frames?)?", rest)[0])]
            case "hold":
                listed, frames = _match(r"(.+?)(?:\s+for\s+(\S+)(?:\s+frames?)?)?", rest.lower())
                names = _words(listed)
                return [steps.Hold(names), self._wait(frames), steps.Release(names)] if frames else [steps.Hold(names)]
            case "release":
                return [steps.Release(_words(rest.lower()) if rest else ())]
            case "tap":
                return [steps.Tap(_words(rest.lower()))]
            case "type":
                return [steps.Type(_text(rest))]
            case "mouse":
                return [steps.Mouse(*_numbers(rest, 2, least=-MOST_FRAMES))]
            case "until":
                anchor, within = _match(r"(.+?)(?:\s+within\s+([$%\w.-]+)(?:\s+frames?)?)?", rest)
                limit = _numbers(within, 1)[0] if within else DEFAULT_WITHIN
                return [steps.Until(self._anchor(anchor), limit, " ".join([verb, *anchor.split()]))]
            case "check":
                (name,) = _match(r"(\w[\w-]{0,99})", rest.lower())
                if name in self._checks:
                    raise Error(f"there is already a checkpoint named {name}. Give each its own name.")
                self._checks.add(name)
                return [steps.Check(name)]
            case "expect" if (budget := parse_budget(rest)) or rest.lower().split() == ["busy", "any"]:
                return [steps.ExpectBusy(budget)]
            case "expect":
                if not (condition := parse_condition(rest)):
                    raise _Malformed
                return [steps.Expect(condition)]
            case "poke":
                place, value, once, label = _match(r"([^\s=,]+)[\s=,]+(\S+)(?:(\s+once)?\s+at\s+(\S+))?", rest)
                return [steps.Poke(place, value, label or None, bool(once))]
            case "mask":
                self._masks += 1
                if self._masks > MOST_MASKS:
                    raise Error(f"more than {MOST_MASKS} masks at once. Lift them with `unmask`.")
                return [steps.Mask(steps.Box(*_numbers(rest, 4)))]
            case "unmask":
                _match("", rest)
                self._masks = 0
                return [steps.Mask(None)]
            case _:
                return [steps.Compare[_match("(all|pictures|checkpoints)", rest, re.ASCII)[0].upper()]]

    def _wait(self, text: str) -> steps.Wait:
        (frames,) = _numbers(text, 1)
        self.script.waited += frames
        if self.script.waited > MOST_FRAMES:
            raise Error(f"the replay runs for more than {MOST_FRAMES:,} frames. Split it.")
        return steps.Wait(frames)

    def _anchor(self, text: str) -> steps.Anchor:
        if condition := parse_condition(text):
            return condition
        kind, rest = _match(r"(\S+)\s*(.*)", text)
        match kind.lower():
            case "stable":
                (frames,) = _match(r"(?:(?:for\s+)?(\S+)(?:\s+frames?)?)?", rest)
                return steps.Stable(_numbers(frames, 1, least=1)[0] if frames else DEFAULT_STABLE)
            case "screen":
                name, corner = _match(r"(.+?)(?:\s+at\s+([^\"]+))?", rest)
                return steps.Showing(locate(self.script.path.parent, _path(name)), *_numbers(corner or "0 0", 2))
        # Only the game's machine knows its kinds of event.
        return Happened(kind.lower(), _text(rest) if rest.startswith('"') else _path(rest))


def _match(pattern: str, text: str, flags: int = 0) -> tuple[str, ...]:
    if not (found := re.fullmatch(pattern, text, re.IGNORECASE | flags)):
        raise _Malformed
    return found.groups("")


def _words(text: str) -> tuple[str, ...]:
    if not (words := re.findall(r"[^\s,+]+", text)):
        raise _Malformed
    return tuple(words)


def _values(text: str) -> list[str]:
    """The values of a `set` line. Quoted text keeps its spaces, commas and letter case."""
    if not (values := re.findall(r'"(?:\\.|[^"\\])*"|[^\s,+]+', text)):
        raise _Malformed
    return [_text(value) if value[0] == '"' else value.lower() for value in values]


def _numbers(text: str, count: int, least: int = 0) -> list[int]:
    numbers = [number for word in _words(text) if (number := parse_number(word)) is not None]
    if not len(numbers) == len(_words(text)) == count:
        raise _Malformed
    for number in numbers:
        if not least <= number <= MOST_FRAMES:
            raise Error(f"{number} is out of range. Use a number from {least:,} to {MOST_FRAMES:,}.")
    return numbers


def _path(text: str) -> str:
    """Backslashes in a path are not escapes."""
    quoted, bare = _match(r'"([^"]+)"|([^"]+)', text)
    return quoted or bare


def _text(text: str) -> str:
    def unescape(found: re.Match[str]) -> str:
        if found[1] and int(found[1], 16) < 0x110000:
            return chr(int(found[1], 16))
        if found[2] not in _ESCAPES:
            raise Error(rf"unknown escape {found[0]}. Use \n for enter, \" for a quote and \\ for a backslash.")
        return _ESCAPES[found[2]]

    quoted, bare = _match(r'"((?:\\.|[^"\\])*)"|([^"].*)', text)
    return re.sub(r"\\(?:u\{([0-9a-f]{1,6})\}|(.?))", unescape, quoted or bare)
