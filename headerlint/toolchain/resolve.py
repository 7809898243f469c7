"""Turns a config's name into the exact compiler arguments for one target."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from headerlint.catalog.backends import Backend, load_backends
from headerlint.catalog.configs import Config, compose, load_configs, overlay
from headerlint.catalog.profiles import Profile, get_profile
from headerlint.errors import SettingsError, ToolchainError, suggest
from headerlint.model.globs import matches
from headerlint.model.setup import (
    CXX_DRAFTS,
    CXX_YEARS,
    Language,
    Origin,
    SearchDir,
    Setup,
    macro_name,
    newest_standard,
)
from headerlint.model.target import Target
from headerlint.toolchain import bundle
from headerlint.toolchain.cuda import cuda_dirs, has_cuda
from headerlint.toolchain.libstdcxx import SUPPORTED, find_libstdcxx
from headerlint.toolchain.platforms import Platform, choose_platform, own_architecture_first
from headerlint.toolchain.python import python_dirs, uses_python
from headerlint.toolchain.supplied import supplied_dirs

_DEFAULT_STD = "c++17"
_CXX_YEARS = (*CXX_YEARS, *CXX_DRAFTS)
_C_YEARS = ("89", "90", "99", "11", "17", "18", "23", "2x")
_CXX_STANDARDS = [f"{dialect}++{year}" for dialect in ("c", "gnu") for year in _CXX_YEARS]
_C_STANDARDS = [f"{dialect}{year}" for dialect in ("c", "gnu") for year in _C_YEARS]
_SWITCHES_OFF = re.compile(r"(?:^|_)(?:NO|DISABLED?|WITHOUT)(?:_|=|$)|=(?:0|false|OFF)$")
_MACRO = re.compile(r"[A-Za-z_$][\w$]*")


def resolve_setup(
    name: str,
    target: Target,
    profile: Profile,
    *,
    user_configs: Mapping[str, Config] | None = None,
    user_backends: Mapping[str, Mapping[str, Any]] | None = None,
    include_dirs: Sequence[Path | str] = (),
    defines: Sequence[str] = (),
    undefines: Sequence[str] = (),
    std: str | None = None,
    stdlib: str | None = None,
    libclang: Path | None = None,
    cuda_home: Path | None = None,
    cache_dir: Path | None = None,
) -> Setup:
    """Turns a config into the setup that compiles the target's headers.

    Flags come from the profile, the target, the config and the options. Later ones win.
    """
    additions = {part: added.as_config(part) for part, added in profile.configs.items()}
    ready = {part: Config(name=part) for part in additions}
    config = compose(name, {**ready, **load_configs(user_configs)}, additions)
    platform = choose_platform(config, target)
    backends = platform.backends | set(config.backends)
    known = load_backends(user_backends).values()
    absent = [b for b in known if b.name not in backends and not b.is_on(platform.triple)]
    library = _declared(name, target, profile, platform, absent)
    options = Config(name=name, defines=tuple(defines), undefines=tuple(undefines))
    config = overlay(overlay(library, config), options)
    asked = std or config.std
    own = None if config.std in _C_STANDARDS else config.std
    cxx_std, c_std = _standards(asked, own or library.std or _DEFAULT_STD)
    cxx_name, cxx_dirs, cxx_arguments = _cxx_library(stdlib or config.stdlib, platform, libclang)
    added = filter(Path.is_dir, (root / folder for folder in config.roots for root in target.roots))
    roots = own_architecture_first(dict.fromkeys([*target.roots, *added]), platform)
    supplied = supplied_dirs(target, platform, absent)
    search = [
        *(SearchDir(root, Origin.LIBRARY) for root in roots),
        *_folders(include_dirs, Origin.DEPENDENCY, "include", "-I"),
        *_folders(config.include_dirs, Origin.SYSTEM, "sdk", f"config '{name}'"),
    ]
    if "cuda" in backends and not has_cuda([folder.path for folder in (*search, *supplied)]):
        search += cuda_dirs(cuda_home, beside=target.folder)
    search += [*bundle.shim_dirs(platform), *cxx_dirs, *bundle.c_dirs(platform, libclang)]
    if include_dirs or config.include_dirs or supplied or not target.files or uses_python(target):
        search += python_dirs(platform, cache_dir)
    search += supplied
    return Setup(
        name=name,
        triple=config.target
        if config.target and not (config.arch or config.system)
        else platform.triple,
        stdlib=cxx_name.split()[0],
        is_stdlib_named=bool(stdlib or config.stdlib),
        releases=f"clang {bundle.release_of(libclang)}, {cxx_name}",
        std=cxx_std,
        c_std=c_std,
        language=Language.C if asked in _C_STANDARDS else None,
        arguments=(
            *platform.system.arguments,
            *cxx_arguments,
            *config.arguments,
            *_macro_arguments(config),
        ),
        search=tuple(search),
        backends=backends,
        libclang=libclang,
        archive=target.folder if target.is_packed else None,
        parts=config.parts,
        refusals=config.refusals,
        api=config.api,
        ignore_case=platform.system.ignore_case,
    )


def _declared(
    name: str, target: Target, profile: Profile, platform: Platform, absent: Sequence[Backend]
) -> Config:
    """The flags that the library and its supplied dependencies ask of their users."""
    packages = [*((each, get_profile(each.profile)) for each in target.supplied), (target, profile)]
    options = dict.fromkeys(option for each, _ in packages for option in each.options)
    # A dependency may ask for a newer standard than the library does, never for an older one.
    own = target.std or profile.std
    asked = [own or _DEFAULT_STD, *(each.std or known.std for each, known in packages)]
    return Config(
        name=name,
        defines=tuple(d for each, known in packages for d in _library_defines(each, known, absent)),
        arguments=tuple(o for o in options if o[1] != "m" or platform.arch.backend == "x86"),
        std=newest_standard(asked),
    )


def _library_defines(
    target: Target, profile: Profile, absent: Sequence[Backend]
) -> tuple[str, ...]:
    """The macros that the library asks of its users, less those that switch on absent backends."""

    def needs_absent_backend(definition: str) -> bool:
        name = macro_name(definition)
        if _SWITCHES_OFF.search(definition):
            return False
        return any(
            name == profile.guards.get(backend.name)
            or matches(name, profile.backend_defines.get(backend.name, ()))
            or backend.has_guard(name)
            for backend in absent
        )

    return tuple(d for d in (*profile.defines, *target.defines) if not needs_absent_backend(d))


def _standards(asked: str | None, otherwise: str) -> tuple[str, str]:
    """The C++ and the C standard. The user may name either."""
    if asked in _C_STANDARDS:
        return _standards(None, otherwise)[0], asked
    std = asked or otherwise
    std = f"c++{std}" if std in _CXX_YEARS else std
    if std not in _CXX_STANDARDS:
        usual = [f"c++{year}" for year in CXX_YEARS]
        raise SettingsError(f"Unknown standard {std!r}.", suggest(std, usual))
    return std, Setup.c_std


def _cxx_library(
    pinned: str | None, platform: Platform, libclang: Path | None
) -> tuple[str, list[SearchDir], tuple[str, ...]]:
    """The C++ library's name with its release, its folders and its arguments."""
    if pinned not in (None, "libstdc++", "libc++"):
        hint = suggest(str(pinned), ("libstdc++", "libc++"))
        raise SettingsError(f"Unknown C++ library {pinned!r}.", hint)
    if pinned != "libc++":
        host = find_libstdcxx(any_release=libclang is not None)
        if host and host.suits(platform):
            return f"libstdc++ {host.release}", host.dirs, ()
        if pinned:
            raise ToolchainError(
                f"This machine has no libstdc++ headers for {platform.triple}.",
                "Use --stdlib libc++, which is bundled"
                + ("." if host else f", or install g++ {SUPPORTED[0]} or later."),
            )
    arguments = (*bundle.LIBCXX_ARGUMENTS, *platform.system.libcxx_arguments)
    return f"libc++ {bundle.LLVM_RELEASE}", bundle.libcxx_dirs(), arguments


def _folders(
    paths: Iterable[Path | str], origin: Origin, label: str, named_by: str
) -> list[SearchDir]:
    folders = list(dict.fromkeys(Path(path).absolute() for path in paths))
    for folder in folders:
        if not folder.is_dir():
            raise SettingsError(
                f"{named_by} names {folder}, which is not a folder.",
                "Without it, every include that it should supply would be a finding.",
            )
    return [SearchDir(path, origin, f"{label}{n}") for n, path in enumerate(folders, 1)]


def _macro_arguments(config: Config) -> list[str]:
    for name in (*map(macro_name, config.defines), *config.undefines):
        if not _MACRO.fullmatch(name):
            raise SettingsError(f"{name!r} cannot name a macro.", "Write NAME or NAME=VALUE.")
    last = {macro_name(definition): definition for definition in config.defines}
    return [*(f"-D{d}" for d in last.values()), *(f"-U{name}" for name in config.undefines)]
