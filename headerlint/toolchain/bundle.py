"""The headers that come with headerlint: the compiler's own, libc++, the C libraries, our shims."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from headerlint.errors import ToolchainError
from headerlint.model.setup import Origin, SearchDir
from headerlint.toolchain.platforms import Platform

SHIMS = Path(__file__).parent / "shims"
BUILTINS = "clang"
"""The label of the folder with the compiler's own headers."""

LIBCXX_ARGUMENTS = (
    # These stand in for the `__config_site` that a build of libc++ would generate.
    "-D_LIBCPP_HAS_NO_VENDOR_AVAILABILITY_ANNOTATIONS",
    "-D_LIBCPP_ABI_VERSION=1",
    "-D_LIBCPP_ABI_NAMESPACE=__1",
    "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE",
    "-D_LIBCPP_PSTL_CPU_BACKEND_SERIAL",
)


@cache
def bundle_folder() -> Path:
    """Finds the headers of the ziglang package. Nothing else of it is used."""
    spec = find_spec("ziglang")
    for location in (spec.submodule_search_locations if spec else None) or ():
        if (Path(location) / "lib" / "include" / "stddef.h").is_file():
            return Path(location) / "lib"
    raise ToolchainError(
        "The system headers are missing: the ziglang package, which holds them, is not installed.",
        "Reinstall headerlint with its dependencies.",
    )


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
    for pattern in (
        "clang/{}*/include",
        "../lib/clang/{}*/include",
        "../llvm-{0}/lib/clang/{0}*/include",
    ):
        for folder in (real.parent, libclang.parent):
            if found := sorted(folder.glob(pattern.format(major))):
                return found[-1].resolve()
    raise ToolchainError(
        f"{libclang} has no builtin headers (clang/VERSION/include/stddef.h) beside it.",
        "Install the clang of the same version, or leave `libclang` unset.",
    )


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
