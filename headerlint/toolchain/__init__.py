"""Assembles a hermetic compiler command line for a config."""
