"""Keeps scans and outcomes between runs."""
