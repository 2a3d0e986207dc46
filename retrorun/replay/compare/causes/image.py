"""One build's memory and its labels, by place."""

from functools import partial

from machines.common.machine import Decoded, HasBeam
from machines.common.probe.reading import Spot
from retrorun.replay.compare.causes.sites import may_be_constant
from retrorun.replay.compare.take import Take
from retrorun.session.session import Session

PAGE = 0x2000  # what is paged in at once
_BANKS = 256
_USUAL_WINDOW = 0xC000  # where a bank is taken to be seen, if neither a label nor the CPU says


class Image:
    """`game` is a twin of the take. `memory` is a view, so it follows that as it plays."""

    def __init__(self, take: Take, game: Session) -> None:
        assert take.probe
        self.game = game
        self._probe = game.cpu.probe
        # The instructions that ran in the replay, in order, and how often.
        self.code, self.runs = take.probe.places_run(), take.probe.runs
        self.memory = self._probe.memory
        self.code_in_memory = partial(take.probe.places_intact, self.memory)  # those of them that it now holds
        self.chips = game.machine.chip_addresses if isinstance(game.machine, HasBeam) else range(0)
        banked = (Spot(_USUAL_WINDOW + bank % 2 * PAGE, bank) for bank in range(_BANKS))
        in_view = (Spot(address, game.cpu.bank_at(address)) for address in range(0, 0x10000, PAGE))
        # Where each page begins, for the CPU. The system's own ROM is not among them.
        self.pages = {
            place // PAGE: spot for spot in (*banked, *in_view) if (place := self._probe.place_of(spot)) is not None
        }
        self.labels: dict[str, int] = {}
        symbols = game.memory.symbols
        for name, symbol in symbols.items():
            # Namesakes are told apart by numbers, which another build may give out otherwise.
            if may_be_constant(name, symbol) or "~" in name or symbol.address in symbols.lines.overlaid:
                continue
            if 0 <= symbol.address <= 0xFFFF and (place := self._probe.place_of(Spot(symbol.address, symbol.bank))):
                self.labels[name] = place
                if symbol.bank is not None:
                    self.pages[place // PAGE] = Spot(symbol.address - place % PAGE, symbol.bank)

    def spot(self, place: int) -> Spot:
        start = self.pages.get(place // PAGE, Spot(0, None))
        return Spot(start.address + place % PAGE, start.bank)

    def decode(self, place: int) -> Decoded:
        return self._probe.decode(self.memory[place : place + 4].tobytes().ljust(4, b"\0"), self.spot(place).address)
