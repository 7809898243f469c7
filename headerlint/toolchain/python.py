"""Python's own headers, which the headers of extension libraries include."""

import os
import re
import shutil
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from headerlint.model.scratch import lasting_scratch
from headerlint.model.setup import Origin, SearchDir
from headerlint.model.target import Target
from headerlint.toolchain.bundle import SHIMS
from headerlint.toolchain.platforms import Platform

_LEADS_TO_PYTHON = (b"Python.h", b"pyconfig.h", b"patchlevel.h", b"PyObject", b"Py_", b"pybind11/")


def uses_python(target: Target) -> bool:
    """Whether the target's files mention Python's API.

    Python's folder is searched only if needed, as its `object.h` could hide a missing header.
    """
    for name in sorted(target.files, key=lambda name: "py" not in name.lower()):
        with suppress(OSError):
            text = target.files[name].read_bytes()
            if any(word in text for word in _LEADS_TO_PYTHON):
                return True
    return False


@cache
def find_python_headers() -> Path | None:
    """The include folder of the running Python, or else of the system's newest."""
    others = [
        folder
        for prefix in (sys.base_prefix, "/usr/local", "/usr")
        for folder in Path(prefix).glob("include/python3.*")
    ]
    others.sort(key=lambda folder: [int(n) for n in re.findall(r"\d+", folder.name)], reverse=True)
    folders = (Path(sysconfig.get_path("include")), *others)
    return next((folder for folder in folders if (folder / "Python.h").is_file()), None)


def python_dirs(platform: Platform, cache_dir: Path | None) -> list[SearchDir]:
    """Python's headers with a `pyconfig.h` that fits the platform; nothing if there are none.

    They may have to be copied. With no `cache_dir`, the copy lasts as long as the process.
    """
    folder = find_python_headers()
    if folder is None:
        return []
    pyconfig = _fitting_pyconfig(folder, platform) or SHIMS / "python" / "pyconfig.h"
    if pyconfig != folder / "pyconfig.h":
        # Python.h takes the pyconfig.h beside it, whatever the search path says.
        folder = _copy_with(folder, pyconfig, cache_dir)
    return [SearchDir(folder, Origin.SYSTEM, "python")]


def _fitting_pyconfig(folder: Path, platform: Platform) -> Path | None:
    """The host's `pyconfig.h`, if it fits. On Debian and Fedora the top one is only a wrapper."""
    arch = platform.arch
    if sys.platform != "linux" or "linux" not in platform.backends:
        return None
    forwarded = sorted(folder.parent.glob(f"*-linux-*/{folder.name}/pyconfig.h"))
    for path in (folder / "pyconfig.h", *folder.glob("pyconfig-*.h"), *forwarded):
        with suppress(OSError):
            if f"#define SIZEOF_VOID_P {arch.bits // 8}".encode() in path.read_bytes():
                return path if arch.big_endian == (sys.byteorder == "big") else None
    return None


def _copy_with(folder: Path, pyconfig: Path, cache_dir: Path | None) -> Path:
    stamp = f"{folder}\0{(folder / 'Python.h').stat().st_mtime_ns}\0"
    name = sha256(os.fsencode(stamp) + pyconfig.read_bytes()).hexdigest()[:16]
    if cache_dir is not None:
        with suppress(OSError):
            return _fill(cache_dir.absolute() / "python-headers" / name, folder, pyconfig)
    return _fill(lasting_scratch() / name, folder, pyconfig)


def _fill(copy: Path, folder: Path, pyconfig: Path) -> Path:
    """Copies file by file, so that concurrent runs and a half-deleted cache end up complete."""
    for source in folder.rglob("*"):
        if source != folder / "pyconfig.h":
            _copy_file(source, copy / source.relative_to(folder))
    _copy_file(pyconfig, copy / "pyconfig.h")
    return copy


def _copy_file(source: Path, copy: Path) -> None:
    if not source.is_file() or (copy.is_file() and copy.stat().st_size == source.stat().st_size):
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    partial = copy.with_name(f"{copy.name}.{os.getpid()}.part")
    try:
        shutil.copyfile(source, partial)
        partial.replace(copy)
    finally:
        partial.unlink(missing_ok=True)
