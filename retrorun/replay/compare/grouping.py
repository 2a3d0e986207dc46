"""Gathers wrong pixels into changes, by place and time."""

from dataclasses import dataclass, field
from operator import add

import numpy as np

from machines.common.record import Marks
from retrorun.replay.compare.changes import BRIEF, PictureChange
from retrorun.replay.compare.patches import Patch, patches_of
from retrorun.replay.language.steps import Box

_NEAR = 16  # pixels between differences that belong together
_RECENT = 25  # and frames
_MOST_BOXES = 12  # in one frame
_OLD = 64  # frames of one change


def union(*boxes: Box) -> Box:
    lefts, tops, widths, heights = zip(*boxes, strict=True)
    x, y = min(lefts), min(tops)
    return Box(x, y, max(map(add, lefts, widths)) - x, max(map(add, tops, heights)) - y)


def grown(box: Box) -> Box:
    """With all that is near it."""
    x, y = max(box.x - _NEAR, 0), max(box.y - _NEAR, 0)
    return Box(x, y, box.x + box.width + _NEAR - x, box.y + box.height + _NEAR - y)


def _is_near(box: Box, others: list[Box]) -> bool:
    x, y, width, height = box
    left, top, right, bottom = x - _NEAR, y - _NEAR, x + width + _NEAR, y + height + _NEAR
    for x, y, width, height in others:
        if top < y + height and y < bottom and left < x + width and x < right:
            return True
    return False


def _patches(wrong: Marks) -> list[Patch]:
    patches = patches_of(wrong, _NEAR)
    if len(patches) > _MOST_BOXES:
        return [(union(*(box for box, _ in patches)), sum(pixels for _, pixels in patches))]
    return patches


@dataclass(eq=False)
class _Group:
    first: int
    last: int
    box: Box | None
    pixels: int
    reach: Box | None
    recent: list[Box]
    frames: list[int] = field(default_factory=list)  # in any order
    clearest: tuple[int, int] = (0, 0)  # pixels, and minus the frame

    def change(self) -> PictureChange:
        frames = np.unique(self.frames)
        starts = np.flatnonzero(np.diff(frames, prepend=-2) > 1)
        longest = int(np.diff(starts, append=len(frames)).max())
        return PictureChange(
            self.first,
            self.last,
            len(frames),
            len(starts),
            longest,
            self.box,
            self.pixels,
            self.reach,
            -self.clearest[1],
        )

    def absorb(self, other: "_Group") -> None:
        self.frames += other.frames
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        self.recent += other.recent
        self.reach = union(self.reach, other.reach) if self.reach and other.reach else None


class Groups:
    def __init__(self) -> None:
        self._groups: list[_Group] = []
        self._open: list[_Group] = []
        self._last: tuple[Marks, list[Patch]] | None = None

    def __len__(self) -> int:
        return len(self._groups)

    def starts(self) -> list[int]:
        return [group.first for group in self._groups]

    def begins_in(self, frame: int) -> bool:
        return bool(self._groups) and self._groups[-1].first == frame

    def known(self, frame: int) -> list[Box]:
        """Where a change is going on."""
        return [grown(box) for group in self._open if frame - group.last <= _RECENT for box in group.recent]

    def has_old_change(self) -> bool:
        return any(len(group.frames) >= _OLD for group in self._open)

    def is_carried_on_by(self, marks: Marks) -> bool:
        """Whether there are marks, and all are near where an old change was last seen."""
        boxes = [box for group in self._open if len(group.frames) >= _OLD for box in group.recent]
        patches = self._patches_of(marks)
        return bool(patches) and all(_is_near(box, boxes) for box, _ in patches)

    def add(self, frame: int, wrong: Marks | None) -> None:
        """None says that the picture differs, but not where."""
        if wrong is None:
            self._close(frame)
            if not self._open:
                self._begin(frame, None, 0)
            return self._note(self._open[-1], frame, [], 0)
        self.add_patches(frame, self._patches_of(wrong))

    def _patches_of(self, marks: Marks) -> list[Patch]:
        if self._last is None or marks is not self._last[0]:
            self._last = marks, _patches(marks)
        return self._last[1]

    def add_patches(self, frame: int, patches: list[Patch]) -> None:
        self._close(frame)
        found: dict[_Group, list[Patch]] = {}
        strays: list[Patch] = []
        for patch in patches:
            near = [group for group in self._open if _is_near(patch[0], group.recent)]
            for other in near[1:]:
                near[0].absorb(other)
                found.setdefault(near[0], []).extend(found.pop(other, []))
                self._open.remove(other)
                self._groups.remove(other)
            (found.setdefault(near[0], []) if near else strays).append(patch)
        for box, pixels in strays:
            # Something fast jumps a long way, and something that comes back is where it was.
            jumped = (
                g for g in self._open if g not in found and frame - g.last <= 1 and pixels / 2 <= g.pixels <= 2 * pixels
            )
            again = (g for g in self._groups[-50:] if (g.box, g.pixels) == (box, pixels))
            group = next(jumped, None) or next(again, None) or self._begin(frame, box, pixels)
            self._open += [group] * (group not in self._open)
            found.setdefault(group, []).append((box, pixels))
        for group, its in found.items():
            self._note(group, frame, [box for box, _ in its], sum(pixels for _, pixels in its))

    def _close(self, frame: int) -> None:
        self._open = [group for group in self._open if frame - group.last <= _RECENT]

    def changes(self) -> list[PictureChange]:
        return [group.change() for group in self._groups]

    def _begin(self, frame: int, box: Box | None, pixels: int) -> _Group:
        group = _Group(frame, frame, box, pixels, box, [])
        self._groups.append(group)
        self._open.append(group)
        return group

    @staticmethod
    def _note(group: _Group, frame: int, boxes: list[Box], pixels: int) -> None:
        if len(group.frames) < 2 * BRIEF:
            group.clearest = max(group.clearest, (pixels, -frame)) if group.frames else (pixels, -frame)
        group.frames.append(frame)
        group.last = frame
        if boxes != group.recent:
            group.recent = boxes
            group.reach = union(group.reach, *boxes) if group.reach else None
