"""The search in a game with a CPU: from the change, back through the variables that led to it, to the edit."""

from functools import cached_property

import numpy as np

from retrorun.replay.compare.causes.alterations import holding, putting_back
from retrorun.replay.compare.causes.differences import Difference, Differences, Kind
from retrorun.replay.compare.causes.edits import changes_used, edit_of
from retrorun.replay.compare.causes.effects import Effect
from retrorun.replay.compare.causes.forks import fork_in
from retrorun.replay.compare.causes.image import Image
from retrorun.replay.compare.causes.layout import Layout
from retrorun.replay.compare.causes.sites import in_view
from retrorun.replay.compare.causes.trials import Stage, Trials, fewest
from retrorun.replay.compare.causes.variables import Story, story_of
from retrorun.replay.compare.code import PIECE
from retrorun.replay.compare.findings import Cause, Edit, Luck, Site

_MOST_EDITS = 4
_MOST_LINKS = 2  # variables, each of which led to the next
_MOST_VARIABLES_TRIED, _MOST_HALVES_TRIED = 10, 4  # for one effect
_MOST_BEFORE_STORE = 4  # instructions
_LARGEST_HELD = 16  # bytes
_LARGEST_BLAMED = 256  # bytes. More may be packed code


class Search:
    def __init__(self, stage: Stage, effect: Effect) -> None:
        self._stage, self._change = stage, Trials(stage, effect)
        self._new, self._old = (Image(take, take.twin.game) for take in stage.takes)
        self._layout = Layout(self._new, self._old)
        self._differences = Differences(self._layout)
        stage.go_to(0)
        self._as_built, self._resized = self._differences.as_built(), self._differences.resized()
        self._followed: set[int] = set()  # the places whose stories have been looked into

    @cached_property
    def edited_data(self) -> list[Edit]:
        """What of a little data makes the change directly. Sooner than that, it might only have tipped a race."""
        return self._edits_among([self._little_data], self._change)

    @cached_property
    def _little_data(self) -> list[Difference]:
        """It is never code, however that is run."""
        data = [each for each in self._as_built if each.kind is Kind.DATA and not each.may_be_moved]
        if len(data) > _MOST_EDITS or sum(len(each.places) for each in data) > _LARGEST_BLAMED:
            return []
        self._stage.go_to(0)
        return [each for each in data if not self._is_copied_code(each)]

    def cause(self) -> Cause:
        """It tries what is cheap first: the frames just before the change, and only then a run from power-on."""
        if edits := self.edited_data or self._edits_among([self._little_data], self._change, 0):
            return Cause(edits=edits)
        edits, stories, trials = self._trace_back()
        if not any(story.variable.new_write or story.variable.old_write for story in stories):
            stories += self._later_variable()
        # Where there is a variable to tell of, a long trial for the edit is not worth its cost.
        if not edits and (not stories or trials.start <= self._stage.frames_left):
            edits = self._edits_among(self._suspects, trials, 0)
        if len(edits) == 1 and edits[0].is_code and not stories:
            stories = self._stored_after(edits[0].new)
        cause = Cause(edits, [story.variable for story in stories])
        forks = filter(None, (fork_in(self._stage, self._layout, story) for story in stories))
        # Any edit may tip a race, and then the edit is what matters.
        cause.fork = next((fork for fork in forks if not edits or fork.luck is Luck.CHANCE), None)
        cause.has_symbols = bool(self._stage.new.memory.symbols)
        if not edits and not cause.fork:
            cause.leads = self._leads(stories[0].effect if stories else trials.effect, trials)
        return cause

    def _trace_back(self) -> tuple[list[Edit], list[Story], Trials]:
        """The edits, if they are reached; the variables on the way, the earliest first; and the last trials."""
        trials, stories = self._change, list[Story]()
        while not (edits := self._edits_among(self._suspects, trials)) and len(stories) < _MOST_LINKS:
            found = self._earlier_difference(trials)
            if not isinstance(found, Story):
                return [found] if found else [], stories, trials
            stories.insert(0, found)
            trials = Trials(self._stage, found.effect)
        return edits, stories, trials

    # Edits

    @cached_property
    def _suspects(self) -> list[list[Difference]]:
        """What differs as built, in the groups in which it is tried. A harmless edit most often changes an opcode."""
        fitting = [each for each in self._as_built if each.kind is not Kind.REWRITTEN]
        plain = [each for each in fitting if not each.may_be_moved and each.kind is not Kind.OPCODE]
        opcodes = [each for each in fitting if not each.may_be_moved and each.kind is Kind.OPCODE]
        halves = sorted((each for each in fitting if each.may_be_moved), key=lambda each: each.kind is Kind.DATA)
        wider = [plain + more for more in (self._resized, opcodes) if more]
        return [plain, *([each] for each in halves[:_MOST_HALVES_TRIED]), *wider]

    def _edits_among(self, groups: list[list[Difference]], trials: Trials, start: int | None = None) -> list[Edit]:
        """The fewest of the first group that undoes an effect, when put back just before it or after that frame."""
        start = trials.start if start is None else start

        def undo(differences: list[Difference]) -> bool:
            return bool(differences) and trials.undo(putting_back(self._new, differences), start)

        if not any(groups):
            return []
        self._stage.go_to(start)
        memory = self._new.memory
        intact = [[each for each in group if np.array_equal(memory[each.places], each.new)] for group in groups]
        culprits = fewest(next(filter(undo, intact), []), undo)
        if not 0 < len(culprits) <= _MOST_EDITS:
            return []
        self._stage.go_to(start)
        return [edit_of(self._layout, each) for each in culprits]

    def _leads(self, effect: Effect, trials: Trials) -> list[Site]:
        """Edited code is no lead if putting it all back changes nothing."""
        code = [
            each for each in self._as_built + self._at_change if each.kind is not Kind.DATA and not each.may_be_moved
        ]
        fitting = [each for each in code if each.kind is not Kind.REWRITTEN]
        if fitting and trials.ignore(putting_back(self._new, fitting)):
            code = [each for each in code if each.kind is Kind.REWRITTEN]
        return changes_used(self._stage, self._layout, code, effect)

    def _is_copied_code(self, difference: Difference) -> bool:
        """Code may be run at another place than the one that it is loaded to."""
        start, length = difference.old_start, int(np.ptp(difference.places))
        around = self._old.memory[max(start + 1 - PIECE, 0) : start + length + PIECE]
        return bool(self._stage.takes[1].code.count_in(around.tobytes()))

    # Variables

    def _earlier_difference(self, trials: Trials) -> Story | Edit | None:
        """What had come to differ some frames before an effect, and leads to it: a variable, or something loaded."""
        self._stage.go_to(trials.start)
        for whole in self._likeliest(self._differences.made_in_play()):
            if difference := self._part_that_undoes(whole, trials):
                self._followed.update(difference.places.tolist())
                story = story_of(self._stage, self._layout, difference.places, trials.start)
                if story.is_variable:
                    return story
                if difference.kind is not Kind.DATA or story.is_loaded:
                    self._stage.go_to(trials.start)
                    return edit_of(self._layout, difference)
        return None

    def _part_that_undoes(self, difference: Difference, trials: Trials) -> Difference | None:
        def undo(indexes: list[int]) -> bool:
            return trials.undo(putting_back(self._new, [difference.only(indexes)]))

        indexes = list(range(len(difference.places)))
        return difference.only(fewest(indexes, undo)) if undo(indexes) else None

    def _later_variable(self) -> list[Story]:
        """Another, if there is one, that parted as the change was being made. The soonest is tried first."""
        small = [each for each in self._at_change if len(each.places) <= _LARGEST_HELD]
        suspects = self._likeliest([each for each in small if self._followed.isdisjoint(each.places.tolist())])
        frames_apart = [0] * len(suspects)
        for frame in range(self._change.start + 1, self._change.effect.last) if suspects[1:] else ():
            self._stage.go_to(frame)
            for index, each in enumerate(suspects):
                frames_apart[index] += len(self._layout.unlike_among(each.places)) > 0
        for index in sorted(range(len(suspects)), key=lambda index: -frames_apart[index]):
            if self._change.undo(holding(self._new, suspects[index])):
                story = story_of(self._stage, self._layout, suspects[index].places, self._change.effect.last)
                if story.is_variable:
                    return [story]
        return []

    def _stored_after(self, edited: Site) -> list[Story]:
        """What the next few instructions write. It may have been drawn too long before the change for any trial."""
        unlike, game = {self._new.spot(each.start).address: each for each in self._at_change}, self._stage.new
        address = edited.address
        for _ in range(_MOST_BEFORE_STORE):
            if (place := game.cpu.probe.place_of(in_view(game, address))) is None:
                break
            instruction = self._new.decode(place)
            if instruction.address in unlike:
                story = story_of(
                    self._stage, self._layout, unlike[instruction.address].places, self._change.effect.last
                )
                if story.is_variable and story.new and story.new[-1].spot.address == address:
                    return [story]
            address += instruction.length
        return []

    @cached_property
    def _at_change(self) -> list[Difference]:
        self._stage.go_to(self._change.effect.last)
        return self._differences.made_in_play()

    def _likeliest(self, differences: list[Difference]) -> list[Difference]:
        """Those that begin at a label come first."""
        labels = set(self._new.labels.values())
        fitting = [each for each in differences if each.kind is not Kind.REWRITTEN]
        return sorted(fitting, key=lambda each: each.start not in labels)[:_MOST_VARIABLES_TRIED]
