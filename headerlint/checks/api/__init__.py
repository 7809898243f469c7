"""Compares the APIs of two releases, as a caller and as a subclass would meet them.

A false finding is worse than a missed one, so whatever the records cannot decide counts as
compatible: a type that depends on a template's parameter, or a class that was not read.
"""
