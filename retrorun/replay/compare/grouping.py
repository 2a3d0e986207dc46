"""Gathers wrong pixels into changes, by place and time."""

from dataclasses import dataclass, field

import numpy as np

from machines.common.record import Marks
from retrorun.replay.compare.changes import BRIEF, PictureChange
from retrorun.replay.compare.patches import Patch, patches_of
from retrorun.replay.language.steps import Box

_NEAR = 16  # pixels between differences that belong together
_RECENT = 25  # and frames
_MOST_BOXES = 12  # in one frame


def union(*boxes: Box) -> Box:
    x, y = min(box.x for box in boxes), min(box.y for box in boxes)
    return Box(x, y, max(box.x + box.width for box in boxes) - x, max(box.y + box.height for box in boxes) - y)


def grown(box: Box) -> Box:
    """With all that is near it."""
    x, y = max(box.x - _NEAR, 0), max(box.y - _NEAR, 0)
    return Box(x, y, box.x + box.width + _NEAR - x, box.y + box.height + _NEAR - y)


def _touch(a: Box, b: Box, gap: int) -> bool:
    return (
        a.x - gap < b.x + b.width
        and b.x - gap < a.x + a.width
        and a.y - gap < b.y + b.height
        and b.y - gap < a.y + a.height
    )


def _patches(wrong: Marks) -> list[Patch]:
    patches = patches_of(wrong, _NEAR)
    if len(patches) > _MOST_BOXES:
        return [(union(*(box for box, _ in patches)), sum(pixels for _, pixels in patches))]
    return patches


@dataclass(eq=False)
class _Group:
    box: Box | None
    pixels: int
    reach: Box | None
    recent: list[Box]
    frames: list[int] = field(default_factory=list)
    clearest: tuple[int, int] = (0, 0)  # pixels, and minus the frame

    def change(self) -> PictureChange:
        frames = np.unique(self.frames)
        starts = np.flatnonzero(np.diff(frames, prepend=-2) > 1)
        longest = int(np.diff(starts, append=len(frames)).max())
        first, last = int(frames[0]), int(frames[-1])
        return PictureChange(
            first, last, len(frames), len(starts), longest, self.box, self.pixels, self.reach, -self.clearest[1]
        )

    def absorb(self, other: "_Group") -> None:
        self.frames = sorted(self.frames + other.frames)
        self.recent += other.recent
        self.reach = union(self.reach, other.reach) if self.reach and other.reach else None


class Groups:
    def __init__(self) -> None:
        self._groups: list[_Group] = []
        self._open: list[_Group] = []
        self._last: tuple[Marks, list[Patch]] | None = None

    def starts(self) -> list[int]:
        return [group.frames[0] for group in self._groups]

    def begins_in(self, frame: int) -> bool:
        return bool(self._groups) and self._groups[-1].frames[0] == frame

    def known(self, frame: int) -> list[Box]:
        """Where a change is going on."""
        return [grown(box) for group in self._open if frame - group.frames[-1] <= _RECENT for box in group.recent]

    def add(self, frame: int, wrong: Marks | None) -> None:
        """None says that the picture differs, but not where."""
        if wrong is None:
            self._close(frame)
            if not self._open:
                self._begin(None, 0)
            return self._note(self._open[-1], frame, [], 0)
        if self._last is None or wrong is not self._last[0]:
            self._last = wrong, _patches(wrong)
        self.add_patches(frame, self._last[1])

    def add_patches(self, frame: int, patches: list[Patch]) -> None:
        self._close(frame)
        found: dict[_Group, list[Patch]] = {}
        strays: list[Patch] = []
        for patch in patches:
            near = [group for group in self._open if any(_touch(patch[0], box, _NEAR) for box in group.recent)]
            for other in near[1:]:
                near[0].absorb(other)
                found.setdefault(near[0], []).extend(found.pop(other, []))
                self._open.remove(other)
                self._groups.remove(other)
            (found.setdefault(near[0], []) if near else strays).append(patch)
        for box, pixels in strays:
            # Something fast jumps a long way, and something that comes back is where it was.
            jumped = (
                g
                for g in self._open
                if g not in found and frame - g.frames[-1] <= 1 and pixels / 2 <= g.pixels <= 2 * pixels
            )
            again = (g for g in self._groups[-50:] if (g.box, g.pixels) == (box, pixels))
            group = next(jumped, None) or next(again, None) or self._begin(box, pixels)
            self._open += [group] * (group not in self._open)
            found.setdefault(group, []).append((box, pixels))
        for group, its in found.items():
            self._note(group, frame, [box for box, _ in its], sum(pixels for _, pixels in its))

    def _close(self, frame: int) -> None:
        self._open = [group for group in self._open if frame - group.frames[-1] <= _RECENT]

    def changes(self) -> list[PictureChange]:
        return [group.change() for group in self._groups]

    def _begin(self, box: Box | None, pixels: int) -> _Group:
        group = _Group(box, pixels, box, [])
        self._groups.append(group)
        self._open.append(group)
        return group

    @staticmethod
    def _note(group: _Group, frame: int, boxes: list[Box], pixels: int) -> None:
        if len(group.frames) < 2 * BRIEF:
            group.clearest = max(group.clearest, (pixels, -frame)) if group.frames else (pixels, -frame)
        group.frames.append(frame)
        if boxes != group.recent:
            group.recent = boxes
            group.reach = union(group.reach, *boxes) if group.reach else None
