"""Reads shared and static libraries without loading them."""
