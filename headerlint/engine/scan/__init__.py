"""Preprocesses headers without a compiler, to learn which files each reads and how."""
