"""This release's number, which baselines and JSON reports record."""

VERSION = "0.2.0"
