"""What this machine gives a check, and whether each config works on it."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from headerlint.catalog.profiles import Profile
from headerlint.commands.configs import NO_TARGET
from headerlint.context.choices import choose_setups
from headerlint.context.run import engine_options
from headerlint.engine import Engine
from headerlint.engine.run.limits import default_jobs
from headerlint.errors import ToolchainError
from headerlint.model.facts import Probe
from headerlint.model.setup import Setup
from headerlint.settings import Settings
from headerlint.toolchain.bundle import bundle_folder, bundled_libclang, bundled_version
from headerlint.toolchain.cuda import cuda_dirs
from headerlint.toolchain.driver import find_clang, leaks
from headerlint.toolchain.libstdcxx import find_libstdcxx
from headerlint.toolchain.python import find_python_headers

_PLATFORMS = ("nocuda", "aarch64", "libcxx", "musl", "macos", "windows")


class Health(StrEnum):
    OK = "ok"
    ABSENT = "absent"
    """Only some checks need it."""
    BROKEN = "broken"


@dataclass(frozen=True)
class Checkup:
    subject: str
    health: Health
    detail: str


def diagnose(settings: Settings) -> Iterator[Checkup]:
    """Tries the settings' configs, or else one of each platform, with nothing cached."""
    yield from _parts(settings)
    working = None
    with Engine(NO_TARGET, replace(engine_options(settings), use_cache=False)) as engine:
        for name in settings.configs or _PLATFORMS:
            try:
                (setup,) = choose_setups(NO_TARGET, Profile(), replace(settings, configs=(name,)))
                yield (tried := _try(engine, setup))
                working = setup if tried.health is Health.OK else working
            except ToolchainError as error:
                yield Checkup(f"config {name}", Health.BROKEN, _told(error))
        if working and (obstacle := engine.try_live_layers(working)):
            yield Checkup("layers", Health.OK, f"saved, because {obstacle}")
        elif working:
            yield Checkup("layers", Health.OK, "live, because the fork server starts here")


def _parts(settings: Settings) -> Iterator[Checkup]:
    yield Checkup("settings", Health.OK, str(settings.file or "the defaults: there is no file"))
    yield Checkup("workers", Health.OK, str(settings.jobs or default_jobs()))
    parts: dict[str, Callable[[], object]] = {
        "libclang": lambda: settings.libclang or f"{bundled_version()}, {bundled_libclang()}",
        "bundled headers": bundle_folder,
    }
    for subject, find in parts.items():
        try:
            yield Checkup(subject, Health.OK, str(find()))
        except ToolchainError as error:
            yield Checkup(subject, Health.BROKEN, _told(error))
    instead = "The bundled libc++ stands in, and rules that compare mangled names cannot run."
    host = find_libstdcxx(any_release=settings.libclang is not None)
    yield _optional("libstdc++", host and f"release {host.release}, {host.folder}", instead)
    yield _optional(
        "Python headers",
        find_python_headers(),
        "Headers that include Python.h will be unchecked. Install python3-dev.",
    )
    try:
        yield Checkup("CUDA", Health.OK, str(cuda_dirs(settings.cuda_home)[0].path))
    except ToolchainError as error:
        yield Checkup("CUDA", Health.ABSENT, f"Only the cuda config needs it. {error.hint}")
    yield _optional("clang++", find_clang(), "Only the commands that repro prints need it.")
    yield _optional(
        "g++",
        shutil.which("g++"),
        "Only --compiler g++, --confirm-with g++ and --consumer need it.",
    )
    if leaks():
        yield Checkup("environment", Health.OK, f"{', '.join(leaks())}: set, and ignored")


def _optional(subject: str, found: object, otherwise: str) -> Checkup:
    if found:
        return Checkup(subject, Health.OK, str(found))
    return Checkup(subject, Health.ABSENT, otherwise)


def _try(engine: Engine, setup: Setup) -> Checkup:
    labels = {folder.label for folder in setup.search}
    headers = ["vector", "thread", "cmath", "omp.h"]
    headers += ["Python.h"] if "python" in labels else []
    headers += ["cuda_runtime.h"] if "cuda" in setup.backends else []
    source = "".join(f"#include <{header}>\n" for header in headers)
    (outcome,) = engine.compile(setup, [Probe(source=source)])
    subject = f"config {setup.name}"
    if outcome.compiles:
        return Checkup(subject, Health.OK, f"{setup.triple}, {setup.stdlib}")
    causes = [f"{e.position.path}:{e.position.line}: {e.message}" for e in outcome.errors]
    causes += [f"{include.written} is missing" for include in outcome.missing]
    return Checkup(subject, Health.BROKEN, outcome.lost or causes[0])


def _told(error: ToolchainError) -> str:
    return f"{error.message} {error.hint or ''}".strip()
