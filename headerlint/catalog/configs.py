"""Configs: the situations in which a library's users compile its headers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, reduce
from pathlib import Path
from typing import Any

from headerlint.catalog.tables import key, read_data_folder, read_table
from headerlint.errors import SettingsError, suggest
from headerlint.model.setup import macro_name

_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")


@dataclass(frozen=True, kw_only=True)
class Config:
    """What a config changes. It leaves the rest to the configs beside it and to the target."""

    name: str
    description: str = ""
    extends: tuple[str, ...] = ()
    target: str | None = None
    """A triple, which names an architecture and a system at once."""
    arch: str | None = None
    system: str | None = None
    default_arch: str | None = None
    """Any part's `arch` overrides this, so that `a+b` and `b+a` mean the same platform."""
    default_system: str | None = None
    std: str | None = None
    stdlib: str | None = None
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()
    """Folders of the library to search as well, relative to its include root."""
    include_dirs: tuple[Path, ...] = ()
    """Folders outside the library, such as a device's SDK."""
    backends: tuple[str, ...] = ()
    """The backends that it has, beside its architecture and its system."""
    refusals: tuple[str, ...] = ()
    """Macros under which a header's own `#error` is the expected answer."""
    api: tuple[str, ...] = ()
    """Globs for the headers that must compile in spite of `refusals`."""
    shown_by: tuple[str, ...] = ()
    """Globs for the macros whose test shows that a library is meant for it: see `cxx.questions`."""
    parts: tuple[str, ...] = field(default=(), metadata=key(None))
    """The names of all the configs that it was composed of."""


_LISTS = tuple(f.name for f in fields(Config) if f.default == () and f.name != "extends")


def read_configs(
    tables: Mapping[str, Mapping[str, Any]], source: str, folder: Path
) -> dict[str, Config]:
    """The `[configs.NAME]` tables of the settings file `source`. Paths start from `folder`."""
    for name in tables:
        if not _NAME.fullmatch(name):
            raise SettingsError(
                f"{source}: {name!r} cannot name a config.",
                "Use letters, digits, '-', '_' and '.'.",
            )
    return {
        name: read_table(Config, dict(table), source, base=folder, at=f"configs.{name}", name=name)
        for name, table in tables.items()
    }


@cache
def _built_in() -> Mapping[str, Config]:
    return read_data_folder(Config, "configs")


def load_configs(user_configs: Mapping[str, Config] | None = None) -> dict[str, Config]:
    """Every config by name. A user's config with a built-in's name adds to the built-in."""
    configs = dict(_built_in())
    for name, config in (user_configs or {}).items():
        configs[name] = overlay(configs[name], config) if name in configs else config
    return configs


def overlay(below: Config, above: Config) -> Config:
    """Combines two configs. Where they disagree, `above` wins."""
    changed = {*map(macro_name, above.defines), *above.undefines}
    below = replace(
        below,
        defines=tuple(d for d in below.defines if macro_name(d) not in changed),
        undefines=tuple(u for u in below.undefines if u not in changed),
    )
    if above.target:
        below = replace(below, arch=None, system=None)
    values: dict[str, Any] = {
        f.name: getattr(above, f.name) or getattr(below, f.name) for f in fields(Config)
    }
    for name in _LISTS:
        joined = (*getattr(below, name), *getattr(above, name))
        # A flag may repeat with meaning, as in `-include a.h -include b.h`.
        values[name] = joined if name == "arguments" else tuple(dict.fromkeys(joined))
    values["extends"] = tuple(n for n in (*below.extends, *above.extends) if n != above.name)
    return Config(**values)


def compose(
    name: str, configs: Mapping[str, Config], additions: Mapping[str, Config] | None = None
) -> Config:
    """The config called `a` or `a+b`, with all that it extends and what a profile adds to each."""
    parts: dict[str, Config] = {}

    def visit(joined: str, trail: tuple[str, ...]) -> None:
        for part in (word.strip() for word in joined.split("+")):
            if part in trail:
                raise SettingsError(
                    f"Config '{part}' extends itself: {' > '.join(trail)} > {part}."
                )
            if part not in configs:
                raise SettingsError(f"Unknown config {part or joined!r}.", suggest(part, configs))
            for parent in configs[part].extends:
                visit(parent, (*trail, part))
            config = configs[part]
            if additions and part in additions:
                config = overlay(additions[part], config)
            parts.setdefault(part, config)

    visit(name, ())
    return replace(reduce(overlay, parts.values()), name=name, extends=(), parts=tuple(parts))
