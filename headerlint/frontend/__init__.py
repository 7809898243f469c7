"""Compiles with libclang, in processes of its own, and records what the compiler saw."""
