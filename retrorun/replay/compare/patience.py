"""A close look plays both builds again. In a run that has failed anyway, it is spared while its answer stays."""

import numpy as np

from machines.common.record import Marks

_FRUITLESS = 3  # looks in a row that leave something unexplained, before we stop looking for a while
_FRUITFUL = 32  # and that explain everything
_TRUSTED_FOR = 64  # steps


class Patience:
    def __init__(self, height: int) -> None:
        self._fruitless = self._fruitful = self._resting_until = self._trusting_until = 0
        self._explained_rows = np.zeros(height, bool)  # by those fruitful looks

    def is_resting(self, step: int) -> bool:
        """Then nothing is excused."""
        return step < self._resting_until

    def trusts(self, step: int, doubtful: Marks) -> bool:
        """Whether these pixels lie where all has been timing, look after look."""
        return step < self._trusting_until and not doubtful[~self._explained_rows].any()

    def note(self, step: int, doubtful: Marks, *, is_explained: bool) -> None:
        self._fruitless, self._fruitful = (0, self._fruitful + 1) if is_explained else (self._fruitless + 1, 0)
        self._explained_rows = (self._explained_rows | doubtful.any(axis=1)) & is_explained
        self._trusting_until = step + _TRUSTED_FOR * (self._fruitful >= _FRUITFUL)
        if self._fruitless >= _FRUITLESS:
            self._resting_until = step + 10 * self._fruitless**2
