"""Tells the VIC-20's kinds of file apart: by content, and by name where the content says too little."""

import os
from pathlib import Path

from loaders.commodore import crt, dumps, tap
from loaders.commodore.basic_text import is_listing
from loaders.commodore.hints import chip_address, has_chip_ending
from loaders.commodore.prg import Program
from loaders.commodore.wrappers import P00_ENDING, P00_SIGNATURE, T64_SIGNATURE
from loaders.common.files import head
from machines.vic20.formats import FORMATS_BY_SIZE

PROGRAM, LISTING, CARTRIDGE, DISK, TAPE, T64 = "program", "listing", "cartridge", "disk", "tape", "t64"
DISK_ENDINGS = (".d64", ".d71", ".d81")
CHIP_ENDINGS = (".20", ".40", ".60", ".70", ".a0", ".b0")


def kind_of(path: Path) -> str | None:
    """A PRG has no signature, so only the usual ones are known without their name."""
    if not os.path.isfile(path):
        return None
    start, suffix, size = head(path, 4096), path.suffix.lower(), os.path.getsize(path)
    if start.startswith((crt.SIGNATURE, *crt.OTHER_SIGNATURES)) or dumps.starts_itself(start):
        return CARTRIDGE
    if start.startswith((tap.SIGNATURE, tap.C16_SIGNATURE)):
        return TAPE
    if T64_SIGNATURE.match(start):
        return T64
    if start.startswith(P00_SIGNATURE):
        ending = P00_ENDING.search(path.name)
        return PROGRAM if not ending or ending[1] in "pP" else None
    if suffix in DISK_ENDINGS or (size in FORMATS_BY_SIZE and _has_directory(path, size)):
        return DISK
    if suffix == ".prg":
        return PROGRAM
    if suffix == ".crt" and not start.startswith(b"-----BEGIN") or _is_dump(path, size):
        return CARTRIDGE
    if len(start) > 8 and start[1] < 0xC0:
        program = Program(start, path)
        is_linked = program.lines and program.linked_at(program.start)[:4] == program.body[:4]
        if program.is_cartridge or is_linked or program.sys_address:
            return PROGRAM
    return LISTING if suffix == ".bas" and is_listing(start) else T64 if suffix == ".t64" else None


def _has_directory(path: Path, size: int) -> bool:
    layout = FORMATS_BY_SIZE[size]
    link = head(path, layout.offset(layout.header) + 3)[-3:]
    return link[:2] == bytes(layout.directory) and link[2:] in (b"A", b"D")


def _is_dump(path: Path, size: int) -> bool:
    is_chip = size % 0x400 in (0, 2) and size <= dumps.LARGEST_PLAIN
    if has_chip_ending(path.name):
        return is_chip or bool(dumps.load_address(head(path, 2)))
    if path.suffix.lower() not in dumps.BARE_ENDINGS:
        return False
    if size in (0x1000, 0x2000) or (is_chip and chip_address(path.name)):
        return True
    return (size <= dumps.LARGEST_PLAIN or size in dumps.BANKED_SIZES) and dumps.has_autostart(head(path, size))
