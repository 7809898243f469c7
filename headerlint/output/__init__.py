"""Renders a report, one module a format."""
