"""Snapshots that take little room, because each shares most of its record with the one before."""

from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from retrorun.session.states import Snapshot

_PAGE = 4096


class Paged(NamedTuple):
    rest: Snapshot  # all but the record
    pages: list[bytes]  # a page that has not changed is the same object as in the snapshot before

    @classmethod
    def of(cls, snapshot: Snapshot, before: "Paged | None") -> "Paged":
        record, known = snapshot.record.data, before.pages if before else repeat(bytes(_PAGE))
        views = (record[start : start + _PAGE] for start in range(0, len(record), _PAGE))
        pages = [
            old if len(old) == len(new) and old.startswith(new) else new.tobytes()  # `==` would go byte by byte
            for new, old in zip(views, known, strict=False)
        ]
        return cls(replace(snapshot, record=np.empty(0, np.uint8)), pages)

    @property
    def frame(self) -> int:
        return self.rest.frame

    def whole(self) -> Snapshot:
        return replace(self.rest, record=np.frombuffer(b"".join(self.pages), np.uint8))
