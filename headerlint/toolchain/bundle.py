"""What comes with headerlint: libclang, its builtin headers, libc++, the C libraries, our shims."""

import re
import sys
from functools import cache
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path

from headerlint.errors import ToolchainError
from headerlint.model.setup import Origin, SearchDir
from headerlint.toolchain.platforms import Platform

SHIMS = Path(__file__).parent / "shims"
BUILTINS = "clang"
"""The label of the folder with the compiler's own headers."""

LLVM_RELEASE = 22
"""That of the libclang and of the headers that `pyproject.toml` pins."""

_LIBCXX_FEATURES = (
    *("THREADS", "MONOTONIC_CLOCK", "TERMINAL", "FILESYSTEM", "RANDOM_DEVICE", "LOCALIZATION"),
    *("UNICODE", "WIDE_CHARACTERS", "TIME_ZONE_DATABASE"),
)
LIBCXX_ARGUMENTS = (
    # These stand in for the `__config_site` that a build of libc++ would generate.
    *(f"-D_LIBCPP_HAS_{feature}=1" for feature in _LIBCXX_FEATURES),
    "-D_LIBCPP_ABI_VERSION=1",
    "-D_LIBCPP_ABI_NAMESPACE=__1",
    "-D_LIBCPP_HARDENING_MODE_DEFAULT=_LIBCPP_HARDENING_MODE_NONE",
    "-D_LIBCPP_ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_HARDENING_DEPENDENT",
    "-D_LIBCPP_PSTL_BACKEND_SERIAL",
)
_REINSTALL = "Reinstall headerlint with its dependencies."
_LIBRARY = re.compile(r"^(clang/native/libclang\.(?:so|dylib|dll)),[^,]*,(\d+)", re.MULTILINE)


def _package(name: str) -> Distribution:
    try:
        return distribution(name)
    except PackageNotFoundError:
        raise ToolchainError(f"The {name} package is not installed.", _REINSTALL) from None


@cache
def bundled_version() -> str:
    """The version of the package that holds libclang."""
    return _package("libclang-ng").version


@cache
def bundled_libclang() -> Path:
    """Finds the library of the libclang-ng package. Nothing else of it is used.

    The `libclang` package installs an older one at the same path, and installers let it.
    """
    package = _package("libclang-ng")
    if not (recorded := _LIBRARY.search(package.read_text("RECORD") or "")):
        raise ToolchainError("The libclang-ng package lists no libclang.", _REINSTALL)
    path = Path(str(package.locate_file(recorded[1])))
    if not path.is_file() or path.stat().st_size != int(recorded[2]):
        raise ToolchainError(
            f"Another package, such as `libclang`, has replaced or removed {path}.",
            f"Run: {sys.executable} -m pip install --force-reinstall --no-deps "
            f"libclang-ng=={package.version}",
        )
    return path


@cache
def bundle_folder() -> Path:
    """Finds the headers of the ziglang package. Nothing else of it is used."""
    folder = Path(str(_package("ziglang").locate_file("ziglang/lib")))
    if not (folder / "include" / "stddef.h").is_file():
        raise ToolchainError(f"The system headers are missing from {folder}.", _REINSTALL)
    return folder


def libcxx_dirs() -> list[SearchDir]:
    return [
        SearchDir(bundle_folder() / folder / "include", Origin.SYSTEM, label, cxx_only=True)
        for folder, label in (("libcxx", "libc++"), ("libcxxabi", "libc++abi"))
    ]


def builtin_folder(libclang: Path | None) -> Path:
    """Clang's resource headers. They use version-specific builtins, so must match libclang."""
    if libclang is None:
        return bundle_folder() / "include"
    if not libclang.is_file():
        raise ToolchainError(f"There is no libclang at {libclang}.", "Name the library's file.")
    real = libclang.resolve()
    version = re.search(r"(?:-|\.so\.)(\d+)", real.name)
    major = version[1] if version else ""
    patterns = (
        "clang/{}*/include",
        "../lib/clang/{}*/include",
        "../llvm-{0}/lib/clang/{0}*/include",
    )
    # The number in `libclang.so.13` is that of its interface, which later releases keep.
    for pattern in (each.format(release) for release in (major, "") for each in patterns):
        for folder in (real.parent, libclang.parent):
            if found := sorted(folder.glob(pattern)):
                return found[-1].resolve()
    raise ToolchainError(
        f"{libclang} has no builtin headers (clang/VERSION/include/stddef.h) beside it.",
        "Install the clang of the same version, or leave `libclang` unset.",
    )


def release_of(libclang: Path | None) -> str:
    """The major version of a libclang, which names the folder of its builtin headers."""
    return builtin_folder(libclang).parent.name.split(".")[0] if libclang else str(LLVM_RELEASE)


def shim_dirs(platform: Platform) -> list[SearchDir]:
    """Headers that patch the system's, and so come before them in the search path."""
    return [SearchDir(SHIMS / s, Origin.SYSTEM, f"{s}-shims") for s in platform.system.shims]


def c_dirs(platform: Platform, libclang: Path | None) -> list[SearchDir]:
    """The compiler's headers and then the C library's, which `#include_next` relies on."""
    libc = bundle_folder() / "libc" / "include"
    folders = map(platform.expand, platform.system.folders)
    return [
        SearchDir(builtin_folder(libclang), Origin.SYSTEM, BUILTINS),
        *(SearchDir(libc / folder, Origin.SYSTEM, folder) for folder in folders),
        SearchDir(SHIMS / "compiler", Origin.SYSTEM, "compiler-shims"),
    ]
