"""A run has changed. Is that the new build's fault, and if so, what is the cause?"""

from collections.abc import Callable
from contextlib import ExitStack
from operator import attrgetter

from retrorun.replay.compare.alignment import HALF_SECOND
from retrorun.replay.compare.attempt import Attempt
from retrorun.replay.compare.causes.inquiry import Inquiry
from retrorun.replay.compare.changes import PictureChange
from retrorun.replay.compare.code import RunCode
from retrorun.replay.compare.gaps import drifts_in, gaps_in
from retrorun.replay.compare.judgement import Judgement
from retrorun.replay.compare.reference import Reference
from retrorun.replay.compare.rehearsal import steering_start
from retrorun.replay.compare.remedies import (
    Remedy,
    is_beyond_remedy,
    may_be_steered,
    steer,
    with_old_noise,
    with_true_chance,
)
from retrorun.replay.compare.rubbish import START_UP, may_show_rubbish, rubbish_frames
from retrorun.replay.compare.side_effects import SideEffects
from retrorun.replay.compare.steering import Steered
from retrorun.replay.compare.symptom import Seen
from retrorun.replay.compare.take import Take

_LATE = 0.3  # of the way through a run


def appeal(natural: Attempt, reference: Reference, *, with_cause: bool) -> Judgement:
    """Each remedy stays if the new build then plays the old one's game for longer."""
    with _Appeal(natural, reference, with_cause) as hearing:
        hearing.leave_out_rubbish(Take.code_so_far)
        hearing.steer_unless_data_is_to_blame()
        if hearing.leave_out_rubbish(attrgetter("code")):  # which may play both builds to the end
            hearing.steer_unless_data_is_to_blame()
        if not hearing.blames_data():
            hearing.try_remedy(with_true_chance)
            hearing.try_remedy(with_old_noise)
            if hearing.best.judgement.case.noise:
                hearing.try_steering()  # with the old noise it may get further
        judgement, inquiry = hearing.best.finish(), hearing.inquiry()
        if judgement.case.slips:
            judgement.timing.drifts = [*drifts_in(hearing.best.take), *judgement.timing.drifts]
        judgement.cause = inquiry.cause(hearing.own_code) if inquiry else None
        return judgement


class _Appeal(ExitStack):
    def __init__(self, natural: Attempt, reference: Reference, with_cause: bool) -> None:
        super().__init__()
        assert reference.take
        self.best, self._reference, self._old = natural, reference, reference.take
        self._with_cause = with_cause
        self._inquiry: Inquiry | None = None  # into the best attempt
        self.own_code: str | None = None  # a place whose reading the game's code has been shown to be the cause

    def inquiry(self) -> Inquiry | None:
        if self.best.finish().changes and self._with_cause and not self._inquiry:
            self._inquiry = Inquiry(self.best.judgement, (self.best.take, self._old))
        return self._inquiry

    def blames_data(self, *, so_far: bool = False) -> bool:
        """No remedy undoes data that has been shown to make the change. `so_far` leaves the comparison unfinished."""
        best = self.best
        inquiry = Inquiry(best.judgement, (best.take, self._old)) if so_far and self._with_cause else None
        inquiry = inquiry if so_far else self.inquiry()
        return bool(inquiry and inquiry.blames_data())

    def leave_out_rubbish(self, code_of: Callable[[Take], RunCode]) -> bool:
        """Returns whether it found any more."""
        if not (may_show_rubbish(self._old) and (frames := self._brief_and_early())):
            return False
        rubbish = rubbish_frames(self._old, self.best.take, code_of) - self._reference.rubbish
        self._reference.rubbish |= rubbish
        if frames & rubbish:
            self.best.begin()
        return bool(frames & rubbish)

    def _brief_and_early(self) -> set[int]:
        pictures = (change for change in self.best.judgement.changes if isinstance(change, PictureChange))
        brief = (each for each in pictures if each.first < START_UP and each.longest <= HALF_SECOND)
        return {frame for each in brief for frame in (each.first, min(each.last, START_UP))}

    def steer_unless_data_is_to_blame(self) -> None:
        """The later the change, the more steering costs, and the more it is worth to ask first."""
        best = self.best.judgement
        if not (best.changes and best.first_change > self._old.trace.frames * _LATE and self.blames_data(so_far=True)):
            self.try_steering()

    def try_steering(self) -> None:
        best, comparison = self.best.judgement, self.best.comparison
        if not (comparison and self._may_be_remedied() and may_be_steered(best, self._old)):
            return
        if not (start := steering_start(best, comparison, self._old)):
            return
        new = self.enter_context(Steered(best, self._old, start))
        effects = self._side_effects(new)
        if (take := steer(new, best, comparison, effects)) is new:
            # Most of the first change has gone, so what is left of it is the real one.
            is_seen = isinstance(seen := comparison.symptom, Seen) and seen.first == best.first_change
            return self._hear(new, effects, wins_a_tie=is_seen)
        new.close()
        if take:
            self._hear(take, self._side_effects(take))
        elif effects.let_go_at:
            self._hear(new.let_go_at(effects.let_go_at), None)

    def try_remedy(self, remedy: Remedy) -> None:
        best, comparison = self.best.judgement, self.best.comparison
        if comparison and self._may_be_remedied() and (take := remedy(best, comparison, self._old)):
            # Noise that chance chooses is given back anyway, so that it does not bury the real change.
            is_noise = remedy is with_old_noise and all(noise.is_chance for noise in take.case.noise)
            self._hear(take, self._side_effects(take), wins_a_tie=is_noise)

    def _may_be_remedied(self) -> bool:
        best = self.best.judgement
        return bool(best.changes) and not (self.own_code or is_beyond_remedy(best))

    def _side_effects(self, take: Take) -> SideEffects:
        return SideEffects(take, self.best.take, self.best.judgement.first_change, self._old)

    def _hear(self, take: Take, effects: SideEffects | None, *, wins_a_tie: bool = False) -> None:
        """The take is better if its first change is later or, if it `wins_a_tie`, in the same frame."""
        best, case, tried = self.best, take.case, self._attempt(take)
        if tried.judgement.changes and tried.judgement.first_change + wins_a_tie <= best.judgement.first_change:
            if not self._leaves_only_old_doubts(tried):
                return tried.close()
        self.own_code = next((noise.place for noise in case.noise if not noise.is_chance), None)
        if self.own_code:
            return
        changes = tried.finish().changes
        has_seen_all = best.comparison and best.comparison.has_seen_all_effects and not gaps_in(take)
        if changes or not (case.slips and effects) or has_seen_all or not effects.finish():
            self._keep(tried)
        elif effects.let_go_at:
            self._hear(take.let_go_at(effects.let_go_at), None)

    def _leaves_only_old_doubts(self, tried: Attempt) -> bool:
        """They are then why the test fails, and the best attempt's first change was luck that hid them."""
        before, now = self.best.comparison, tried.comparison
        if not (before and now and now.is_only_in_doubt and before.first_doubt < self.best.judgement.first_change):
            return False
        tried.finish()
        return now.is_only_in_doubt

    def _attempt(self, take: Take) -> Attempt:
        self.enter_context(take)
        attempt = self.enter_context(Attempt(take.case, take.run, self._reference, take))
        attempt.push(take)
        return attempt

    def _keep(self, attempt: Attempt) -> None:
        self.best.close()
        self.best, self._inquiry = attempt, None
