"""Finds the settings file, reads it, and applies the options that override it."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from headerlint.catalog.tables import field_types, read_table, read_toml, read_value
from headerlint.errors import SettingsError, suggest
from headerlint.model.files import read_text
from headerlint.settings.values import Settings

FILE_NAME = "headerlint.toml"
VERSION = 1

# Options extend these lists instead of replacing them, as a second `-D` does.
_CUMULATIVE = frozenset(
    {
        "defines",
        "undefines",
        "exclude",
        "select",
        "ignore",
        "ignores",
        "libs",
        "with_targets",
        "dependencies",
    }
)


def find_settings(start: Path) -> Path | None:
    """The nearest settings file, from `start` upward."""
    for folder in (start, *start.parents):
        if os.path.isfile(folder / FILE_NAME):
            return folder / FILE_NAME
        project = folder / "pyproject.toml"
        if os.path.isfile(project) and _has_section(project):
            return project
    return None


def load_settings(file: Path | None = None, **options: Any) -> Settings:
    """The settings of `file`, or of the nearest settings file, with `options` over them."""
    file = file or find_settings(Path.cwd())
    return override(_read(Path(file).absolute()) if file else Settings(), options)


def override(settings: Settings, options: Mapping[str, Any]) -> Settings:
    """Overrides settings with options that are named as its fields. None means not given."""
    types = field_types(Settings)
    changes: dict[str, Any] = {}
    for name, value in options.items():
        if name not in types:
            raise SettingsError(f"Unknown option '{name}'.", suggest(name, types))
        if value is not None and value != ():
            changes[name] = read_value(types[name], value, "Options", name)
    for name in _CUMULATIVE & changes.keys():
        changes[name] = getattr(settings, name) + changes[name]
    if "include_dirs" in changes:
        changes["include_dirs"] += settings.include_dirs
    return dataclasses.replace(settings, **changes)


def _has_section(project: Path) -> bool:
    try:
        tool = read_toml(project).get("tool")
    except SettingsError:
        # Another tool's broken file is no reason to stop; one with our settings in it is.
        if "tool.headerlint" in read_text(project).replace("\0", ""):
            raise
        return False
    return isinstance(tool, dict) and "headerlint" in tool


def _read(file: Path) -> Settings:
    table = read_toml(file)
    tool = table.get("tool")
    if isinstance(tool, dict) and "headerlint" in tool:
        table = read_value(dict[str, Any], tool["headerlint"], str(file), "tool.headerlint")
    elif file.name == "pyproject.toml":
        raise SettingsError(f"{file} has no [tool.headerlint] table.")
    version = read_value(int, table.pop("version", VERSION), str(file), "version")
    if not 1 <= version <= VERSION:
        raise SettingsError(
            f"{file} has settings of version {version}; this headerlint reads version {VERSION}.",
            "Upgrade headerlint." if version > VERSION else f"Write 'version = {VERSION}'.",
        )
    ignore = table.get("ignore")
    if any(isinstance(item, dict) for item in (ignore if isinstance(ignore, list) else [ignore])):
        raise SettingsError(
            f"{file}: 'ignore' lists rules to switch off, and takes no tables.",
            "Did you mean [[ignores]]?",
        )
    # `config` chooses and `[configs.NAME]` defines, but a value's shape tells which is meant.
    if "config" not in table and isinstance(table.get("configs"), list | str):
        table["config"] = table.pop("configs")
    elif "configs" not in table and isinstance(table.get("config"), dict):
        table["configs"] = table.pop("config")
    return read_table(Settings, table, str(file), base=file.parent, file=file)
