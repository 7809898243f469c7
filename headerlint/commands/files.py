"""Writes the files that a user asks for, atomically, so that a failed run keeps the old file."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from headerlint.errors import SettingsError


def check_writable(path: Path) -> None:
    """Refuses, before a long run, a file that could not be written after it."""
    if os.path.isdir(path):
        raise SettingsError(f"Cannot write {path}: it is a folder.", "Name a file in it.")
    if _is_stream(path):
        return
    real = Path(os.path.realpath(path))
    if os.path.exists(real) and not os.access(real, os.W_OK):
        raise SettingsError(f"Cannot write {path}: it is read-only.")
    if not os.path.exists(real.parent):
        raise SettingsError(
            f"Cannot write {path}: there is no folder {path.parent}.", "Create the folder first."
        )
    try:
        temporary = _temporary_beside(real)
        temporary.touch()
        temporary.unlink()
    except OSError as error:
        raise _refusal(path, error) from error


def write_file(path: Path, content: bytes) -> None:
    """Replaces the file as a whole, or not at all."""
    real = Path(os.path.realpath(path))
    temporary = _temporary_beside(real)
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
            return
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            temporary.chmod(stat.S_IMODE(real.stat().st_mode))
        temporary.replace(real)
    except OSError as error:
        raise _refusal(path, error) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or a descriptor, which renaming cannot replace."""
    descriptor = path.as_posix().startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return descriptor or (os.path.exists(path) and not os.path.isfile(path))


def _temporary_beside(path: Path) -> Path:
    return path.parent / f".headerlint-{uuid4().hex}.tmp"


def _refusal(path: Path, error: OSError) -> SettingsError:
    return SettingsError(f"Cannot write {path}: {error.strerror}.")
