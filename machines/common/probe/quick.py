"""The short routes through the probe, for a CPU's innermost loop. A test plays most of its frames by them."""

from machines.common.chain import rarely
from machines.common.jit import inline
from machines.common.probe import points, steering
from machines.common.probe import records as r
from machines.common.probe.records import Counters, Observed

_COUNTING, _LEADING, _FOLLOWING, _LONG = range(4)


@inline
def enter(m: Observed, c: Counters) -> None:
    """Before the loop. Nothing in it changes the route."""
    p, h = m.probe, c.helm
    if p.level != r.INSTRUCTIONS or p.stop_at or (h.task == r.FOLLOW and steering.is_at_skip(h)):
        c.route = _LONG
    else:
        c.route = _LEADING if h.task & r.LEAD else _FOLLOWING if steering.is_scored(h) else _COUNTING
        h.quick_from = h.at


@inline
def is_open(c: Counters) -> bool:
    """If not, each instruction needs `steering.keeps_step` and `points.instruction`."""
    return c.route != _LONG


@inline
def passes(m: Observed, c: Counters) -> bool:
    """In place of those two. It makes no call, so the loop need save no register."""
    spot = r.here(m)
    if c.route == _LEADING:
        steering.lead(m, c.helm)
    elif c.route == _FOLLOWING:
        if rarely(not steering.is_in_step(m, c.helm)):
            return False
        c.helm.at += 1
    points.count(m, c, spot)
    return True


@inline
def leave(m: Observed, c: Counters) -> None:
    if c.route == _FOLLOWING:
        steering.catch_up(m, c.helm, c.helm.at - c.helm.quick_from)
