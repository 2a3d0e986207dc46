"""State records, declared once as annotated classes that give both mypy's types and NumPy's dtype.

    class Voice(Record):
        period: int                      # every scalar is an int64

    class Chip(Record):
        voices: list[Voice] = array(3)
        ram: U8 = array(1024)

A record class is never instantiated. `power_on(Chip)` makes the one-element array that entries take, and Python
reaches the same bytes through its `mirror`. A subclass has its base's fields, then its own.
"""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from mmap import ACCESS_COPY, mmap
from typing import Any, ClassVar, cast, get_args

import numpy as np
from numpy.typing import NDArray

U8 = NDArray[np.uint8]
U16 = NDArray[np.uint16]
U32 = NDArray[np.uint32]
U64 = NDArray[np.uint64]
I16 = NDArray[np.int16]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
Marks = NDArray[np.bool_]

# A one-element array of a record. Compiled code reaches the record as `state[0]`.
State = NDArray[np.void]

# Widen every array element that takes part in arithmetic: `int(...)` does not widen in compiled code.
wide = cast(Callable[[Any], int], np.int64)

_CACHE_LINE, _LARGE = 64, 512  # in bytes
_FORMATS: dict[object, str] = {int: "i8", U8: "u1", U16: "u2", U32: "u4", U64: "u8", I16: "i2", I32: "i4", I64: "i8"}


def array(*shape: int) -> Any:
    """The shape of an array field."""
    return shape


class Record:
    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        inherited = getattr(cls, "dtype", None)
        fields = [(name, inherited[name], ()) for name in inherited.names] if inherited is not None else []
        for name, kind in cls.__annotations__.items():
            element = kind if kind in _FORMATS else (get_args(kind) or [kind])[0]
            fields.append((name, _FORMATS.get(element) or element.dtype, getattr(cls, name, ())))
        cls.dtype = _laid_out(np.dtype(fields, align=True))


def _laid_out(packed: np.dtype[np.void]) -> np.dtype[np.void]:
    """Each large field starts on a line of the host's cache, so that a vector need not lie across two."""
    names, offsets, end = packed.names or (), [], 0
    for name in names:
        offsets.append(end + -end % (_CACHE_LINE if packed[name].itemsize >= _LARGE else packed[name].alignment))
        end = offsets[-1] + packed[name].itemsize
    formats, size = [packed[name] for name in names], end + -end % packed.alignment
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size}, align=True)


def power_on(record: type[Record] | np.dtype[np.void]) -> State:
    """A zeroed state."""
    dtype = record if isinstance(record, np.dtype) else record.dtype
    room = np.zeros(dtype.itemsize + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][: dtype.itemsize].view((np.record, dtype))


def sparse(record: type[Record]) -> State:
    """A zeroed state of which little will be touched. NumPy would ask for huge pages, and each is cleared whole."""
    return np.frombuffer(mmap(-1, record.dtype.itemsize, access=ACCESS_COPY), (np.record, record.dtype))


def mirror(state: State) -> Any:
    """The record as Python attributes, named as in compiled code. Numbers are plain ints, and arrays are views."""
    made = _mirror_class(state.dtype)()
    attributes = vars(made)
    attributes["_numbers"] = state.view(np.uint8)[: state.itemsize & ~7].data.cast("q")
    for name in state.dtype.names or ():
        field = state[name]
        if field.dtype.names:
            attributes[name] = mirror(field) if field.ndim == 1 else _Mirrors(field.reshape(-1, 1))
        elif field.ndim > 1:
            attributes[name] = field[0]
    return made


def numbers_of(mirrored: Record) -> memoryview:
    """A mirror's record as a row of int64, which is the quickest way to reach them."""
    numbers: memoryview = vars(mirrored)["_numbers"]
    return numbers


def place_of(record: type[Record], name: str) -> int:
    """Where a field starts in `numbers_of`."""
    layout: Mapping[str, tuple[Any, ...]] = record.dtype.fields or {}
    return int(layout[name][1]) // 8


class _Mirrors:
    """Of an array of records. They are made when they are first wanted, since there may be hundreds."""

    def __init__(self, records: State) -> None:
        self._records = records

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    @cached_property
    def _all(self) -> list[Any]:
        return [mirror(one) for one in self._records]


class _Array:
    """Assigning to an array field fills it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __set__(self, record: object, value: object) -> None:
        vars(record)[self._name][...] = value


@cache
def _mirror_class(dtype: np.dtype[np.void]) -> type:
    def number(index: int) -> property:
        def write(record: Any, value: int) -> None:
            record._numbers[index] = int(value)

        return property(lambda record: record._numbers[index], write)

    layout: Mapping[str, tuple[Any, ...]] = dtype.fields or {}
    members = {name: number(at // 8) if kind == np.int64 else _Array(name) for name, (kind, at) in layout.items()}
    return type("Mirror", (), {"dtype": dtype, **members})  # by which a hook finds its body


def fields(state: NDArray[Any], prefix: str = "") -> dict[str, NDArray[Any]]:
    """For walking a whole state, as saving does: a view of each field but `host` and `probe`, by dotted name."""
    views: dict[str, NDArray[Any]] = {}
    for name in state.dtype.names or ():
        view = state[name]
        if prefix or name not in ("host", "probe"):
            views |= fields(view, f"{prefix}{name}.") if view.dtype.names else {prefix + name: view}
    return views
