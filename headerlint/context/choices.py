"""Turns settings into the headers, rules, configs and profile of a run."""

from collections.abc import Mapping
from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Any

from headerlint.catalog.backends import Backend, load_backends
from headerlint.catalog.configs import Config, overlay, read_configs
from headerlint.catalog.profiles import Profile
from headerlint.catalog.rules import load_rules
from headerlint.engine.cache.store import Cache
from headerlint.errors import SettingsError, TargetError, suggest
from headerlint.model.globs import matches
from headerlint.model.setup import Setup
from headerlint.model.target import Target
from headerlint.settings import Settings
from headerlint.toolchain import default_configs, resolve_setup

ALL_RULES = "all"
AUTO = "auto"


def choose_headers(target: Target, settings: Settings) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The headers to check, and those that `exclude` takes out of the selection."""
    selected = target.headers
    if settings.only:
        selected = tuple(header for header in selected if matches(header, settings.only))
    for glob in settings.only:
        if not any(matches(header, (glob,)) for header in selected):
            raise TargetError(
                f"--only '{glob}' matches no header of {target.name}.", _glob_hint(glob, target)
            )
    excluded = {header for header in selected if matches(header, settings.exclude)}
    if len(excluded) == len(selected):
        raise TargetError(f"--exclude leaves no header of {target.name} to check.")
    if target.focus is not None:
        selected = tuple(filter(target.focus.__contains__, selected))
        excluded &= target.focus
    return tuple(h for h in selected if h not in excluded), tuple(sorted(excluded))


def _glob_hint(glob: str, target: Target) -> str:
    tails = [glob.split("/", depth)[-1] for depth in range(1, glob.count("/") + 1)]
    name = glob.rpartition("/")[2]
    namesakes = [header for header in target.headers if header.rpartition("/")[2] == name]
    for guess in (*tails, *get_close_matches(glob, namesakes, n=1, cutoff=0), f"**/{glob}"):
        if guess.strip("*/") and any(matches(header, (guess,)) for header in target.headers):
            return f"Did you mean '{guess}'?"
    folder = glob.rpartition("/")[0]
    siblings = [header for header in target.headers if header.rpartition("/")[0] == folder]
    if close := get_close_matches(glob, siblings, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Paths are relative to the include root, such as '{target.headers[0]}'."


def choose_rules(settings: Settings) -> frozenset[str]:
    """The default rules, with `select` added and `ignore` taken away."""
    known = load_rules()
    selected = set(known) if ALL_RULES in settings.select else set(settings.select)
    named = [name for name in settings.select if name != ALL_RULES]
    named += [*settings.ignore, *settings.severities]
    named += [name for ignore in settings.ignores for name in ignore.rules]
    for name in named:
        if name not in known:
            raise SettingsError(f"Unknown rule '{name}'.", suggest(name, known))
    default = {name for name, rule in known.items() if rule.default}
    return frozenset((default | selected) - set(settings.ignore))


def user_configs(settings: Settings) -> Mapping[str, Config]:
    """The configs that the settings define, their device's among them."""
    configs = read_configs(settings.user_configs, settings.source, settings.folder)
    if device := settings.device:
        own = Config(
            name=device.name,
            description="The device that the settings describe.",
            extends=("thirdparty",),
            target=device.target,
            defines=(*filter(None, [device.guard]), *device.defines),
            include_dirs=device.include_dirs,
            backends=(device.name,),
        )
        configs[device.name] = overlay(own, configs.get(device.name, own))
    return configs


def choose_backends(settings: Settings) -> Mapping[str, Backend]:
    """The built-in backends and those that the settings define, their device among them."""
    tables = dict(settings.user_backends)
    if device := settings.device:
        own = {"marks": device.marks, "headers": device.headers, "names": device.names}
        own["guards"] = tuple(filter(None, [device.guard]))
        tables[device.name] = {**own, **tables.get(device.name, {})}
    backends = load_backends(tables, settings.source)
    for name in (*settings.backend_paths, *settings.guards):
        if name not in backends:
            problem = f"{settings.source}: unknown backend '{name}'."
            raise SettingsError(problem, suggest(name, backends))
    return backends


def config_names(settings: Settings) -> list[str]:
    return [name.strip() for listed in settings.configs for name in listed.split(",")]


def choose_setups(
    target: Target, profile: Profile, settings: Settings, default: str | None = None
) -> tuple[Setup, ...]:
    """One for each config of the settings; else for `default`; else for the target's platform."""
    names = config_names(settings)
    if not names or AUTO in names:
        # The inferred configs start from the first one.
        own = [default] if default else default_configs(target)
        names = [*own, *(name for name in names if name != AUTO)]
    return tuple(
        resolve_setup(
            name,
            target,
            profile,
            user_configs=user_configs(settings),
            user_backends=settings.user_backends,
            include_dirs=settings.include_dirs,
            defines=settings.defines,
            undefines=settings.undefines,
            std=settings.std,
            stdlib=settings.stdlib,
            libclang=settings.libclang,
            cuda_home=settings.cuda_home,
            cache_dir=Cache(settings.cache_dir).folder if settings.cache else None,
        )
        for name in dict.fromkeys(names)
    )


def lay_over(profile: Profile, settings: Settings) -> Profile:
    """The profile with what the settings know of the library added to it."""
    # These say how to compile, and reach the compiler by way of the target and the setups.
    skipped = {"configs", "defines", "roots", "std"}
    changes: dict[str, Any] = {}
    for name in {field.name for field in fields(Profile)} - skipped:
        known, added = getattr(profile, name), getattr(settings, name, None)
        if added:
            changes[name] = {**known, **added} if isinstance(known, Mapping) else known + added
    changes["backend_paths"] = {
        backend: profile.backend_paths.get(backend, ()) + settings.backend_paths.get(backend, ())
        for backend in {**profile.backend_paths, **settings.backend_paths}
    }
    if settings.device and settings.device.guard:
        changes["guards"] = {
            settings.device.name: settings.device.guard,
            **changes.get("guards", profile.guards),
        }
    if settings.public:
        changes.update(public=settings.public, private=settings.private)
    return replace(profile, **changes)
