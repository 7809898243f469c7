"""Decides which parses headers may share, and which are worth sharing."""
