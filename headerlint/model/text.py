"""Turns the bytes of a file into text."""

import json
from pathlib import Path


def decode(data: bytes) -> str:
    """Drops a byte-order mark, and keeps bytes that are not UTF-8 so that they can be written."""
    return data.decode("utf-8-sig", errors="surrogateescape")


def decode_user_text(data: bytes, errors: str = "strict") -> str:
    """Text that a user saved or piped, which is UTF-16 if PowerShell wrote it."""
    return data.decode(json.detect_encoding(data), errors)


def read_text(path: Path) -> str:
    """The file's text, with `\\n` line endings; empty if it cannot be read."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError:
        return ""
