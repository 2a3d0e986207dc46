"""TOML as people type it: keys in any letter case, and errors that say where they are."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from loaders.common.files import read_lines
from loaders.common.wording import suggest
from machines import Error

_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", list: "a [list]", dict: "a [table]"}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(read_lines(path)))
    except (ValueError, RecursionError) as error:
        raise Error(f"{path}: not valid TOML: {error}. Text with backslashes goes in 'single quotes'.") from None


class Table:
    def __init__(self, values: Any, place: str, keys: Collection[str] | None = None) -> None:
        """With no `keys`, any are allowed."""
        self.place = place
        if not isinstance(values, dict):
            remedy = f", with keys from: {', '.join(keys)}" if keys else ", under a [heading] of its own"
            raise self.error(f"this must be a table{remedy}.")
        self.values: dict[str, Any] = {key.lower(): value for key, value in values.items()}
        if len(self.values) < len(values):
            raise self.error("two keys differ only in letter case. Remove one.")
        for key in self.values:
            if keys and key not in keys:
                raise self.error(f"unknown key {key!r}. {suggest(key, keys)}")

    def error(self, message: str) -> Error:
        return Error(f"{self.place}: {message}")

    def get(self, key: str, kind: type, default: Any = None) -> Any:
        value = self.values.get(key, default)
        if key in self.values and type(value) is not kind and (kind, type(value)) != (float, int):
            raise self.error(f"{key} must be {_KINDS[kind]}.")
        return value

    def listed(self, key: str) -> list[Any]:
        """One value needs no brackets."""
        value = self.values.get(key, [])
        return value if isinstance(value, list) else [value]
