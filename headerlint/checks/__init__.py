"""The rules, by subject. Each has a page, `rules/NAME.md`, and a check that yields its evidence.

A check says what it saw and how to put that in words. It decides nothing about how much that
counts, or which faults are one finding: `triage` does. Through its context a check may read source
and ask for further compiles.
"""
