"""Reads ELF, PE and Mach-O libraries and static archives. Nothing is ever loaded."""

from headerlint.inputs.binaries.reader import Reader, ReaderLostError

__all__ = ["Reader", "ReaderLostError"]
