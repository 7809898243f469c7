"""Writes the files that a user asks for, so that a failed run costs no earlier result."""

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
        draft = _draft_of(real)
        draft.touch()
        draft.unlink()
    except OSError as error:
        raise _refusal(path, error) from error


def write_file(path: Path, content: bytes) -> None:
    """Replaces the file as a whole, or not at all."""
    real = Path(os.path.realpath(path))
    draft = _draft_of(real)
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
            return
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(real.stat().st_mode))
        draft.replace(real)
    except OSError as error:
        raise _refusal(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _is_stream(path: Path) -> bool:
    """A pipe, a device or an open descriptor, which cannot be replaced by renaming."""
    descriptor = path.as_posix().startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return descriptor or (os.path.exists(path) and not os.path.isfile(path))


def _draft_of(path: Path) -> Path:
    return path.parent / f".headerlint-{uuid4().hex}.tmp"


def _refusal(path: Path, error: OSError) -> SettingsError:
    return SettingsError(f"Cannot write {path}: {error.strerror}.")
