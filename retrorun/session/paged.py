"""Snapshots that take little room, because each shares most of its record with the one before."""

from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from retrorun.session.session import Session
from retrorun.session.states import Snapshot, around_host

_PAGE = 4096


class Paged(NamedTuple):
    rest: Snapshot  # all but the record
    pages: list[bytes]  # a page that has not changed is the same object as in the snapshot before

    @classmethod
    def of(cls, game: Session, before: "Paged | None") -> "Paged":
        parts = (part.data for part in around_host(game.machine.state))
        views = (part[start : start + _PAGE] for part in parts for start in range(0, len(part), _PAGE))
        pages = [
            old if len(old) == len(new) and old.startswith(new) else new.tobytes()  # `==` would go byte by byte
            for new, old in zip(views, before.pages if before else repeat(bytes(_PAGE)), strict=False)
        ]
        return cls(game.snapshot(with_record=False), pages)

    @property
    def frame(self) -> int:
        return self.rest.frame

    def whole(self) -> Snapshot:
        return replace(self.rest, record=np.frombuffer(b"".join(self.pages), np.uint8))
