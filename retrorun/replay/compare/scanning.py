"""The compiled part of `patches`, `unlike` and `standing`. It imports little, since an edit there compiles it anew."""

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


@inline
def _age(ages: U8, before: U8 | U16, now: U8 | U16, other: U8 | U16) -> None:
    for x in range(len(ages)):
        age = np.uint8(min(ages[x], np.uint8(254)) if now[x] == before[x] else 0)
        ages[x], before[x] = np.uint8(age + np.uint8(1)) if now[x] != other[x] else np.uint8(0), now[x]


@entry
def add_ages(ages: Annotated[U8, 2], before: Annotated[U8, 2], ours: U8, theirs: U8) -> None:
    """For `Standing`. The pictures are given as bytes, with one or two to a pixel."""
    first, second, greater = ages[0], ages[1], ages[2]
    if len(ours) == len(greater):
        _age(first, before[0], ours, theirs)
        _age(second, before[1], theirs, ours)
    else:
        _age(first, before[0].view(np.uint16), ours.view(np.uint16), theirs.view(np.uint16))
        _age(second, before[1].view(np.uint16), theirs.view(np.uint16), ours.view(np.uint16))
    for at in range(len(greater)):
        greater[at] = max(first[at], second[at])


@entry
def count_at_least(ages: Annotated[U8, 2], least: int) -> int:
    total = 0
    for y in range(len(ages)):
        row, count = ages[y], np.uint16(0)
        for x in range(len(row)):
            count = np.uint16(count + (row[x] >= np.uint8(least)))
        total += wide(count)
    return total
