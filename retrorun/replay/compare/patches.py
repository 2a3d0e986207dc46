"""Finds the boxes in which pixels are marked."""

import numpy as np

from machines.common.record import Marks
from retrorun.replay.compare.scanning import find_patches
from retrorun.replay.language.steps import Box

Patch = tuple[Box, int]  # and how many of its pixels are marked


def patches_of(marks: Marks, gap: int) -> list[Patch]:
    """They are parted by at least so many empty rows or, between those, empty columns."""
    height, width = marks.shape
    found = np.empty(((height // gap + 1) * (width // gap + 1), 5), np.int64)
    count = find_patches(marks.view(np.uint8), gap, np.empty(width, np.uint8), found)
    return [(Box(x, y, across, down), pixels) for x, y, across, down, pixels in found[:count].tolist()]


def patch_of(marks: Marks) -> Patch:
    """Of all that is marked, which must be something."""
    return patches_of(marks, max(marks.shape))[0]


def box_of(marks: Marks) -> Box:
    return patch_of(marks)[0]
