"""Which architecture and system a config, a triple or a wheel's tag stands for, and its gaps."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from headerlint.catalog.configs import Config, load_configs
from headerlint.catalog.systems import (
    Architecture,
    System,
    load_architectures,
    load_gaps,
    load_systems,
)
from headerlint.errors import SettingsError, TargetError, suggest
from headerlint.model.globs import matches
from headerlint.model.setup import Setup
from headerlint.model.target import MULTIARCH, Target

# These systems' triples say `linux` or `apple` too, but their C libraries are not bundled.
_OTHER_SYSTEMS = ("android", "androideabi", "ohos", "uclibc", "ios", "tvos", "watchos")


@dataclass(frozen=True)
class Platform:
    arch: Architecture
    system: System

    def expand(self, template: str) -> str:
        arch = self.arch
        return template.format(
            arch=arch.name,
            abi=arch.abi,
            musl=arch.musl_name,
            kernel=arch.kernel_name,
        )

    @property
    def triple(self) -> str:
        # Apple's tools call aarch64 `arm64`.
        return self.expand(self.system.triple).replace("aarch64-apple", "arm64-apple")

    @property
    def backends(self) -> frozenset[str]:
        return frozenset(filter(None, (self.arch.backend, *self.system.backends)))


def _architectures() -> dict[str, Architecture]:
    known = load_architectures().values()
    return {name: arch for arch in known for name in (arch.name, *arch.aliases)}


def _architecture(name: str) -> Architecture:
    if found := _architectures().get(name):
        return found
    raise SettingsError(f"Unknown architecture {name!r}.", suggest(name, load_architectures()))


def _system(name: str) -> System:
    if found := load_systems().get(name):
        return found
    raise SettingsError(f"Unknown system {name!r}.", suggest(name, load_systems()))


def platform_of_triple(triple: str) -> Platform:
    arch, *rest = triple.split("-")
    words = {*rest, *(re.sub(r"[\d.]+$", "", word) for word in rest)}
    for system in load_systems().values():
        if words.intersection(system.marks) and not words.intersection(_OTHER_SYSTEMS):
            return Platform(_architecture(arch), system)
    raise SettingsError(
        f"There are no system headers for the target {triple!r}.",
        "Give a Linux, macOS or Windows triple, such as aarch64-linux-gnu.",
    )


def platform_of_tags(tags: Iterable[str]) -> Platform | None:
    """Finds the platform that a wheel's tags name; None for any platform, or an unknown one."""
    for tag in tags:
        system = next((s for s in load_systems().values() if tag.startswith(s.tags)), None)
        for name, arch in _architectures().items():
            if system and arch.name in system.architectures and f"_{tag}".endswith(f"_{name}"):
                return Platform(arch, system)
    return None


def _tags_of(target: Target) -> list[str]:
    return [tag for tag in (*target.platform_tags, target.built_for) if tag not in ("", "any")]


def own_architecture_first(roots: Iterable[Path], platform: Platform) -> list[Path]:
    """Puts the multiarch folders of other architectures last."""

    def is_foreign(root: Path) -> bool:
        named = (match[1] for part in root.parts if (match := MULTIARCH.fullmatch(part)))
        return any(_architectures().get(name) != platform.arch for name in named)

    return sorted(roots, key=is_foreign)


def choose_platform(config: Config, target: Target) -> Platform:
    """The config's platform. What it leaves open is the wheel's, or else x86-64 Linux's."""
    named = platform_of_triple(config.target) if config.target else None
    wheel = platform_of_tags(_tags_of(target))
    if config.system:
        system = _system(config.system)
    elif named:
        system = named.system
    elif config.default_system or not wheel:
        system = _system(config.default_system or "linux")
    else:
        system = wheel.system

    if config.arch:
        arch = _architecture(config.arch)
    elif named:
        arch = named.arch
    elif config.default_arch and not config.system:
        arch = _architecture(config.default_arch)
    elif wheel and wheel.system.backends == system.backends:
        arch = wheel.arch
    else:
        arch = _architecture(system.architectures[0])

    if arch.name not in system.architectures:
        raise SettingsError(
            f"Config '{config.name}' asks for {system.name} on {arch.name}, "
            "for which there are no system headers.",
            f"With {system.name}, choose from: {', '.join(system.architectures)}.",
        )
    return Platform(arch, system)


def default_config(target: Target) -> str:
    """The config with no accelerator SDK on the target's own platform."""
    platform = platform_of_tags(_tags_of(target))
    if platform is None:
        if foreign := _tags_of(target):
            raise TargetError(
                f"{target.name} is built for {foreign[0]}, for which there is no config.",
                "Choose the nearest with --config; `headerlint configs` lists them.",
            )
        return "nocuda"
    configs = [c for c in load_configs().values() if c.system or not c.arguments]
    parts = [c.name for c in configs if c.system == platform.system.name]
    if platform.arch.name != platform.system.architectures[0]:
        parts += [c.name for c in configs if c.arch == platform.arch.name]
    return "+".join(parts) or "nocuda"


def default_configs(target: Target) -> list[str]:
    """Names a default config for each architecture that the target is built for."""
    is_universal = any(tag.endswith("_universal2") for tag in target.platform_tags)
    return ["macos", "macos+x86_64"] if is_universal else [default_config(target)]


def toolchain_gap(setup: Setup, written: str) -> str | None:
    """Says why a missing include is the toolchain's fault; None if it is not."""
    system = platform_of_triple(setup.triple).system.name
    labels = {folder.label for folder in setup.search}
    name = written.lower() if setup.ignore_case else written
    has_stand_in = setup.stdlib == "libc++" and not setup.is_stdlib_named
    for gap in load_gaps():
        if gap.not_in_libcxx and not has_stand_in:
            continue
        globs = [glob.lower() for glob in gap.headers] if setup.ignore_case else gap.headers
        applies = system in gap.systems if gap.systems else True
        if applies and gap.unless not in labels and matches(name, globs):
            return f"it needs {written}, {gap.reason}"
    return None


def is_from_other_stdlib(written: str) -> bool:
    """Whether some C++ library has this header, though libc++ does not."""
    return any(gap.not_in_libcxx and matches(written, gap.headers) for gap in load_gaps())
