"""Turns whatever the user names into one Target."""
