"""Digests of our own code, so that no change to it can meet a stale cache entry."""

import os
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from pathlib import Path

from headerlint.catalog import data_folder
from headerlint.model.setup import Language, Setup
from headerlint.toolchain.bundle import bundled_version

RECORDER_CODE = ("engine", "frontend", "toolchain", "cxx", "catalog", "model", "errors")
"""The engine and all that it imports. A change elsewhere, as to a rule, keeps cached compiles."""
_PACKAGE = Path(str(files("headerlint")))


def digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


@cache
def recorder_version() -> str:
    """A digest of libclang's version and of the code that can change a compile's outcome."""
    code = (_files(_PACKAGE, f"{name}/**/*.py", f"{name}.py") for name in RECORDER_CODE)
    return digest(bundled_version(), *code)


@cache
def product_version() -> str:
    """A digest of all the code and of the data under `rules/`."""
    return digest(recorder_version(), _files(_PACKAGE, "**/*.py"), _files(data_folder(), "**/*.*"))


def setup_digest(setup: Setup, language: Language) -> str:
    """A digest of all that decides a compile, apart from the files that it reads."""
    compiler = None
    if setup.libclang and os.path.isfile(setup.libclang):
        status = setup.libclang.stat()
        compiler = (status.st_size, status.st_mtime_ns)
    folders = [(folder.origin.value, folder.label) for folder in setup.search_for(language)]
    flags = (language.value, setup.flags(language), setup.ignore_case, bool(setup.archive))
    return digest(recorder_version(), compiler, flags, folders)


def _files(folder: Path, *patterns: str) -> str:
    paths = sorted(path for each in patterns for path in folder.glob(each) if path.is_file())
    return blake2b(b"".join(map(Path.read_bytes, paths))).hexdigest()
