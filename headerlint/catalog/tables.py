"""Reads TOML into frozen dataclasses, with errors that name the key at fault."""

import dataclasses
import os
import tomllib
from collections.abc import Mapping
from enum import Enum
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from headerlint.catalog import data_folder
from headerlint.errors import SettingsError, suggest

T = TypeVar("T")

_KINDS: dict[type, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
}


def key(name: str | None) -> dict[str, str | None]:
    """Makes the metadata that gives a field a key other than its name, or with None no key."""
    return {"key": name}


def read_toml(path: Path) -> dict[str, Any]:
    """The file's top table. A byte-order mark and the kind of line ending make no difference."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"{path}: line {line} is not UTF-8.", "Save it as UTF-8.") from error
    except RecursionError as error:
        raise SettingsError(f"{path} is nested too deeply to read.") from error
    except tomllib.TOMLDecodeError as error:
        hint = "Write paths with '/', or in 'single quotes'." if "\\" in str(error) else None
        raise SettingsError(f"{path} is not valid TOML: {error}.", hint) from error


def read_table(
    kind: type[T], table: object, source: str, *, base: Path = Path(), at: str = "", **given: Any
) -> T:
    """Builds the dataclass `kind` from a table whose keys are its fields' names, with `-` or `_`.

    Errors name `source` and the key, under the dotted prefix `at`. Relative paths start from
    `base`. The fields in `given` are taken as they are, and are no keys of the table.
    """
    built: T = _TableReader(source, base).record(kind, table, at, given)
    return built


def read_data(kind: type[T], name: str | Path, /, **given: Any) -> T:
    """Builds the dataclass `kind` from one file under `rules/`."""
    path = data_folder() / name
    return read_table(kind, read_toml(path), str(path), **given)


def read_data_folder(kind: type[T], folder: str) -> dict[str, T]:
    """Builds one `kind` from each file in a folder under `rules/`, named after the file."""
    paths = sorted((data_folder() / folder).glob("*.toml"))
    return {path.stem: read_data(kind, path, name=path.stem) for path in paths}


def read_value(kind: Any, value: object, source: str, at: str, base: Path = Path()) -> Any:
    """One value, converted to the annotated type `kind`."""
    return _TableReader(source, base).value(kind, value, at)


@cache
def field_types(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind)


@dataclasses.dataclass(frozen=True)
class _TableReader:
    source: str
    base: Path

    def refuse(self, problem: str, hint: str | None = None) -> SettingsError:
        return SettingsError(f"{self.source}: {problem}.", hint)

    def expect(self, kind: type[T], value: object, at: str) -> T:
        if isinstance(value, kind) and (kind is bool or not isinstance(value, bool)):
            return value
        found = _KINDS[type(value)] if isinstance(value, list | dict) else repr(value)
        raise self.refuse(f"'{at}' must be {_KINDS[kind]}, not {found}")

    def record(self, kind: Any, table: object, at: str, given: Mapping[str, Any]) -> Any:
        prefix = f"{at}." if at else ""
        fields = {
            field.metadata.get("key", field.name.replace("_", "-")): field
            for field in dataclasses.fields(kind)
            if field.name not in given and field.metadata.get("key", "") is not None
        }
        values = dict(given)
        for written, value in self.expect(dict, table, at).items():
            field = fields.get(written.replace("_", "-"))
            if field is None:
                raise self.refuse(f"unknown key '{prefix}{written}'", suggest(written, fields))
            if field.name in values:
                raise self.refuse(f"'{prefix}{written}' is given twice, with '-' and with '_'")
            values[field.name] = self.value(field_types(kind)[field.name], value, prefix + written)
        for name, field in fields.items():
            required = field.default is field.default_factory is dataclasses.MISSING
            if required and field.name not in values:
                raise self.refuse(f"the key '{prefix}{name}' is missing")
        return kind(**values)

    def value(self, kind: Any, value: object, at: str) -> Any:
        origin, arguments = get_origin(kind), get_args(kind)
        if kind is Any:
            return value
        if origin is UnionType:
            (inner,) = (argument for argument in arguments if argument is not NoneType)
            return None if value is None else self.value(inner, value, at)
        if origin in (tuple, frozenset):
            if not isinstance(value, list | tuple | set | frozenset):
                return origin([self.value(arguments[0], value, at)])
            return origin(
                self.value(arguments[0], item, f"{at}[{number}]")
                for number, item in enumerate(value, 1)
            )
        if origin in (Mapping, dict):
            items = self.expect(dict, dict(value) if isinstance(value, Mapping) else value, at)
            return {name: self.value(arguments[1], items[name], f"{at}.{name}") for name in items}
        if dataclasses.is_dataclass(kind) and type(value) is not kind:
            return self.record(kind, value, at, {})
        return self.scalar(kind, value, at)

    def scalar(self, kind: Any, value: object, at: str) -> Any:
        if type(value) is kind and kind is not str:
            return value
        if kind is float and type(value) is int:
            return float(value)
        if kind in (bool, int, float):
            return self.expect(kind, value, at)
        text = self.expect(str, str(value) if isinstance(value, Path) else value, at)
        if "\0" in text:
            raise self.refuse(f"'{at}' holds a NUL character")
        if kind is Path:
            return self.base / os.path.expanduser(text)
        if issubclass(kind, Enum):
            known = [member.value for member in kind]
            if text not in known:
                raise self.refuse(f"'{at}' cannot be '{text}'", suggest(text.lower(), known))
            return kind(text)
        return text
