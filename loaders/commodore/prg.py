"""PRG files: a load address, then bytes, which often begin with lines of BASIC."""

import re
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from loaders.commodore.tracing import is_code
from machines import Error

LARGEST = 2 + 0x10000
CARTRIDGE_SIGNATURE = b"A0\xc3\xc2\xcd"
BASIC_STARTS = (0x1001, 0x0401, 0x1201)  # with no expansion, with 3K, and with 8K or more
C64_BASIC_START = 0x0801
FREE_BYTES = {"none": 3583, "3k": 6655}  # for BASIC, with the RAM that leaves the screen at $1E00

_SYS = re.compile(rb"[ :]*\x9e[ (]*([0-9]{1,5})")
_ONLY_SYS = re.compile(_SYS.pattern + rb"[ )]*")
_STATEMENT = re.compile(rb"[ :]*([\x80-\xa2]|[A-Z][A-Z0-9$%( ]*\xb2)")
_NEW_COMMAND = re.compile(rb"(\A|:) *[\xcc-\xfe]")
_TEXT = re.compile(rb"[\t\n\r -~]{16}")
_MOST_LINE_BYTES = 256
_AFTER_STUB = range(7, 12)  # its link, number and three zeros, and perhaps a few spare bytes
_STACK_AND_VECTORS = range(0x1F8, 0x334)
_C64_FREE_RAM = range(0xC000, 0xC010)  # where its programs begin their machine code
_NOT_ADDRESSES = re.compile(rb'"[^"]*"?|\x8f.*|[\x89\x8d\xa7][ 0-9,]+', re.DOTALL)  # text, remarks and line numbers
_SCREENS = {
    "small": (range(0x1E00, 0x2000), range(0x9600, 0x9800)),
    "large": (range(0x1000, 0x1200), range(0x9400, 0x9600)),
}
_SCREEN_POINTERS = {648, 36866}
_ROOM_FOR_VARIABLES = 500


def loads_as_basic(data: bytes) -> bool:
    return int.from_bytes(data[:2], "little") in BASIC_STARTS


def _with_load_address(data: bytes) -> bytes:
    """Adds the load address if the assembler left it out, and a first line with SYS shows what it is."""
    home = None if _stub_home(data[2:]) else _stub_home(data)
    return home.to_bytes(2, "little") + data if home else data


def _stub_home(body: bytes) -> int | None:
    """Where BASIC starts, by a first line that is a SYS: by a call to just after itself, or else by its link."""
    stub = body[4:_MOST_LINE_BYTES].partition(b"\0")[0]
    linked = int.from_bytes(body[:2], "little") - 5 - len(stub)
    if linked not in BASIC_STARTS or not (call := _SYS.match(stub)):
        return None
    return next((home for home in BASIC_STARTS if int(call[1]) - home - len(stub) in _AFTER_STUB), linked)


def _basic_length(body: bytes) -> int:
    return sum(map(len, re.findall(rb"\A(?:.[^\0]..[^\0]*\0)*", body, re.DOTALL)))


class Line(NamedTuple):
    offset: int
    number: int
    text: bytes


class Program:
    def __init__(self, data: bytes, source: object) -> None:
        """`source` names it in errors."""
        if len(data) < 3:
            raise Error(f"{source}: too short to be a program, which has a load address and then code. Build it again.")
        self.source = source
        data = _with_load_address(data)
        self.start = int.from_bytes(data[:2], "little")
        self.body = data[2:]
        # A plain LOAD ignores the address, so some programs give one that suits another use. Their link tells.
        stub = self.body[4:_MOST_LINE_BYTES].partition(b"\0")[0]
        if self.start not in BASIC_STARTS and (linked_for := _stub_home(self.body)):
            self.start = linked_for
        elif self.start == C64_BASIC_START and (call := _SYS.match(stub)) and int(call[1]) >= 0x801 + len(self.body):
            # So does its call, if it was only saved on a C64.
            homes = [home for home in BASIC_STARTS if len(stub) < int(call[1]) - home < len(self.body)]
            self.start = max(homes, default=self.start) if len(self.body) > _basic_length(self.body) + 4 else self.start
        self.end = self.start + len(self.body)
        if self.end > 0x10000:
            raise Error(f"{source}: it loads at ${self.start:04X} and runs past $FFFF, so it is not a VIC-20 program.")

    @cached_property
    def lines(self) -> list[Line]:
        """Its lines of BASIC. As in LOAD, each ends at a zero byte, whatever the links say."""
        lines: list[Line] = []
        # A file saved from $1000 or $1200 begins with the zero that precedes BASIC.
        at = int(self.start + 1 in BASIC_STARTS and self.body[0] == 0)
        if self.start < 0x400 and not self.starts_itself:  # one image of the tape buffer and the program
            homes = (home - self.start for home in BASIC_STARTS)
            at = next((at for at in homes if self.body[at - 1 : at] == b"\0" and _SYS.match(self.body, at + 4)), 0)
        while (self.start + at in (*BASIC_STARTS, C64_BASIC_START) or lines) and any(self.body[at + 1 : at + 2]):
            end = self.body.find(b"\0", at + 4, at + _MOST_LINE_BYTES)
            if end < 0:
                break
            lines.append(Line(at, int.from_bytes(self.body[at + 2 : at + 4], "little"), self.body[at + 4 : end]))
            at = end + 1
        if lines and not any(_SYS.match(line.text) for line in lines[:4]):  # or is it code that happens to load here?
            first = lines[0]
            is_linked = self.body[first.offset] == (6 + len(first.text)) & 0xFF
            # LOAD mends wrong links, so some tools leave them.
            is_whole = len(self.body) - at <= 3 and all(a.number < b.number for a, b in pairwise(lines))
            if not is_linked and not (is_whole and _STATEMENT.match(first.text)):
                return []
        return lines

    @property
    def basic_start(self) -> int | None:
        return self.start + self.lines[0].offset if self.lines else None

    @property
    def sys_address(self) -> int | None:
        """Where the first line that begins with SYS leads."""
        return next((int(call[1]) for line in self.lines if (call := _SYS.match(line.text))), None)

    @property
    def code_address(self) -> int | None:
        """`sys_address`, if it lies within the program."""
        return self.sys_address if self.start <= (self.sys_address or -1) < self.end else None

    @property
    def is_cartridge(self) -> bool:
        return self.start <= 0xA000 and self.body[0xA004 - self.start :].startswith(CARTRIDGE_SIGNATURE)

    @property
    def starts_itself(self) -> bool:
        """Whether it overwrites the stack or the vectors that LOAD returns through."""
        return self.start < _STACK_AND_VECTORS.stop and self.end > _STACK_AND_VECTORS.start

    def fault(self) -> str | None:
        """Why it cannot be started, with the remedy."""
        if self.is_cartridge or self.starts_itself:
            return None
        if not self.lines:
            if not _TEXT.match(self.body) and is_code(self.start, self.body, self.start):
                return None
            return (
                f"it loads at ${self.start:04X} and begins with neither BASIC nor code. "
                "It is data for another program, or cut short, or not for the VIC-20. "
                "If it has code further on, give that address in the setting start."
            )
        last = self.lines[-1]
        if self.basic_start == C64_BASIC_START and (self.code_address or self.sys_address in _C64_FREE_RAM):
            return "it loads at $0801 and calls machine code, so it is for the C64. Look for the VIC-20's version."
        if len(self.lines) == 1 and _ONLY_SYS.fullmatch(last.text) and self.end <= (self.sys_address or 0) < 0x8000:
            return f"it calls ${self.sys_address:04X} but ends at ${self.end - 1:04X}, so is cut short. Copy it again."
        if self.sys_address is None and len(rest := self.body[last.offset + len(last.text) + 6 :]) > 1 and rest[0]:
            return f"its BASIC breaks off after line {last.number}. It is cut short or damaged: copy it again."
        return None

    @property
    def is_plain_basic(self) -> bool:
        """Whether it can move to wherever BASIC starts."""
        return bool(self.lines) and self.code_address is None

    @property
    def needs_an_extension(self) -> bool:
        """Whether a statement begins with a token that BASIC does not have."""
        return any(_NEW_COMMAND.search(_NOT_ADDRESSES.sub(b"", line.text)) for line in self.lines)

    def best_ram(self) -> str:
        """More RAM is not always safe: from 8K on, the screen moves to $1000."""
        layout = self._screen_layout() if self.is_plain_basic else None
        if layout == "small" and len(self.body) < FREE_BYTES["3k"]:
            is_roomy = len(self.body) < FREE_BYTES["none"] - (0 if self.basic_start == 0x1001 else _ROOM_FOR_VARIABLES)
            return "none" if is_roomy and self.basic_start != 0x401 else "3k"
        if self.end > 0x2000 or self.basic_start in (0x1201, C64_BASIC_START) or layout == "large":
            return "all"
        fills_3k = self.lines and len(set(self.body[max(0, 0x400 - self.start) : max(0, 0x1000 - self.start)])) > 1
        return "3k" if fills_3k or 0x400 <= self.start < 0x1000 else "none"

    def _screen_layout(self) -> str | None:
        """The screen layout that its numbers assume, or None if they fit several or it asks the machine."""
        text = b":".join(_NOT_ADDRESSES.sub(b"", line.text) for line in self.lines)
        numbers = {int(number) for number in re.findall(rb"(?<![0-9.])[0-9]{3,5}(?![0-9])", text)}
        used = {name: [bool(numbers & {*span}) for span in spans] for name, spans in _SCREENS.items()}
        if numbers & _SCREEN_POINTERS or sum(map(any, used.values())) != 1:
            return None
        return next((name for name, found in used.items() if all(found)), None)

    def linked_at(self, start: int) -> bytes:
        """The body, with each line's link pointing at the next when loaded at `start`."""
        body = bytearray(self.body)
        for line in self.lines:
            link = start + line.offset + 5 + len(line.text)
            body[line.offset : line.offset + 2] = (link & 0xFFFF).to_bytes(2, "little")
            if len(body) - (end := link - start) <= 2:  # the end's mark is often saved a byte short
                body[end:] = bytes(len(body) - end)
        return bytes(body)
