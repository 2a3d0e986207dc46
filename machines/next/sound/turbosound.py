"""Three AY chips at 1.75 MHz: how one is chosen, and how their channels are shared between left and right."""

from machines.chips import ay
from machines.common.jit import inline, outline
from machines.next import nextregs as nr
from machines.next.sound import names, output
from machines.next.state import Board, nextreg

_STEP_CLOCKS = 128
_TURBOSOUND, _ACB = 0x02, 0x20  # register 08
_HELD_IN_RESET = 3  # register 06


@inline
def _is_ym(m: Board) -> bool:
    return nextreg(m, nr.PERIPHERAL_2) & 1 == 0


@outline
def _update_output(m: Board, number: int, time: int) -> None:
    chip, control, is_ym = m.sound.ays[number], nextreg(m, nr.PERIPHERAL_3), _is_ym(m)
    a, b, c = ay.channel_level(chip, 0, is_ym), ay.channel_level(chip, 1, is_ym), ay.channel_level(chip, 2, is_ym)
    left, right = a + (c if control & _ACB else b), b + c
    if nextreg(m, nr.PERIPHERAL_4) >> 5 + number & 1:
        left = right = a + b + c
    muted = chip.muted_sides if control & _TURBOSOUND or number == m.sound.selected_ay else 3
    left, right = 0 if muted & 2 else left, 0 if muted & 1 else right
    output.add_step(m, time, left - chip.left, right - chip.right)
    chip.left, chip.right = left, right


@inline
def _run(m: Board, number: int, steps: int) -> None:
    chip = m.sound.ays[number]
    audible, done = ay.run_unheard(chip, steps), 0
    while audible and done < steps:
        done += ay.run_to_change(chip, audible, steps - done)
        _update_output(m, number, m.sound.ay_due + (done - 1) * _STEP_CLOCKS)


@outline
def catch_up(m: Board, time: int) -> None:
    steps = (time - m.sound.ay_due) // _STEP_CLOCKS + 1
    if steps > 0:
        for number in range(0 if m.host.is_unheard else 3):
            _run(m, number, steps)
        m.sound.ay_due += steps * _STEP_CLOCKS


@outline
def follow_settings(m: Board, time: int) -> None:
    """After a change to the stereo mode, the panning or the kind of chip."""
    for number in range(3):
        if nextreg(m, nr.PERIPHERAL_2) & 3 == _HELD_IN_RESET:
            ay.reset(m.sound.ays[number])
            m.sound.ays[number].muted_sides = m.sound.selected_ay = 0
        _update_output(m, number, time)


@outline
def select(m: Board, value: int, time: int) -> None:
    """Port FFFD takes a register's number, or a chip's number with its panning."""
    sound = m.sound
    if value < 32:
        sound.ays[sound.selected_ay % 3].selected = value
    elif value & 0x9C == 0x9C and nextreg(m, nr.PERIPHERAL_3) & _TURBOSOUND:
        number = sound.selected_ay = (3 - (value & 3)) % 3
        if sound.ays[number].muted_sides != ~value >> 5 & 3:
            catch_up(m, time)
            sound.ays[number].muted_sides = ~value >> 5 & 3
            output.log_write(m, names.PANNING + number, value, time)
            follow_settings(m, time)


@outline
def write(m: Board, value: int, time: int) -> None:
    number = m.sound.selected_ay % 3
    chip = m.sound.ays[number]
    if ay.is_changed_by(chip, value) and nextreg(m, nr.PERIPHERAL_2) & 3 != _HELD_IN_RESET:
        catch_up(m, time)
        ay.write(chip, value)
        output.log_write(m, names.AY_REGISTERS + 16 * number + (chip.selected & 15), value, time)
        _update_output(m, number, time)


@inline
def read(m: Board, selection: bool) -> int:
    """The selected register or, from port BFF5, which it is."""
    number = m.sound.selected_ay % 3
    chip = m.sound.ays[number]
    return 3 - number << 6 | chip.selected & 31 if selection else ay.read(chip, _is_ym(m))
