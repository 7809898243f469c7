"""Reads ELF, PE and Mach-O libraries and static archives. Nothing is ever loaded."""
