"""Tells whether the C++ headers that a library installs work for its users."""

__version__ = "0.1.0"
