"""The compiled part of `patches` and `unlike`. It imports little, since an edit there has it compiled again."""

from typing import Annotated

import numpy as np

from machines.common.jit import entry, inline
from machines.common.record import I64, U8, U16, U32, wide


@inline
def _gather(row: U8, columns: U8) -> int:
    """Marks the row's columns too. Returns whether it has any."""
    has_any = np.uint8(0)
    for x in range(len(columns)):
        columns[x] |= row[x]
        has_any |= row[x]
    return wide(has_any)


@inline
def _measure(marks: U8, top: int, bottom: int, left: int, right: int, patch: I64) -> None:
    first, last, pixels = bottom, top, 0
    for y in range(top, bottom):
        row, count = marks[y, left:right], np.uint16(0)
        for x in range(len(row)):
            count = np.uint16(count + row[x])
        if count:
            first, last, pixels = min(first, y), y, pixels + wide(count)
    patch[0], patch[1], patch[2], patch[3], patch[4] = left, first, right - left, last + 1 - first, pixels


@entry
def find_patches(marks: Annotated[U8, 2], gap: int, columns: U8, found: Annotated[I64, 2]) -> int:
    """Fills rows of `found` with x, y, width, height and the count of marks. Returns how many."""
    count = y = 0
    while y < len(marks):
        columns[:] = 0
        top = bottom = -1
        while y < len(marks) and (top < 0 or y - bottom < gap):
            if _gather(marks[y], columns):
                top, bottom = y if top < 0 else top, y + 1
            y += 1
        left = right = -1
        for x in range(len(columns)):
            if columns[x]:
                left, right = x if left < 0 else left, x + 1
            if left >= 0 and (x + 1 - right >= gap or x + 1 == len(columns)):
                _measure(marks, top, bottom, left, right, found[count])
                count, left = count + 1, -1
    return count


@inline
def _narrow_row(marks: U8, ours: U8 | U16 | U32, theirs: U8 | U16 | U32) -> int:
    has_any = np.uint8(0)
    for x in range(len(marks)):
        marks[x] &= ours[x] != theirs[x]
        has_any |= marks[x]
    return wide(has_any)


@entry
def narrow(marks: Annotated[U8, 2], rows: U8, ours: Annotated[U8, 2], theirs: Annotated[U8, 2]) -> None:
    """Clears the marks where two pictures, given as bytes, agree. `rows` says which have any."""
    size = ours.shape[1] // marks.shape[1]
    for y in range(len(rows)):
        if rows[y] and size == 1:
            rows[y] = _narrow_row(marks[y], ours[y], theirs[y])
        elif rows[y] and size == 2:
            rows[y] = _narrow_row(marks[y], ours[y].view(np.uint16), theirs[y].view(np.uint16))
        elif rows[y]:
            rows[y] = _narrow_row(marks[y], ours[y].view(np.uint32), theirs[y].view(np.uint32))
